//! A small made-up cluster, the ways of saving and packing it, and running the binary on it.
//!
//! Service `shop/checkout` has a typo in its selector. Everything else is healthy.

use std::io::{Cursor, Write};
use std::path::Path;

use serde_json::{Value, json};

pub const SNAPSHOT: &str = "20260904T120000Z";
pub const TYPO: &str = "service.selector-typo shop/checkout";
const CREATED: &str = "2026-09-03T12:00:00Z";

/// Paths and contents.
pub type Files = Vec<(String, Vec<u8>)>;

pub fn file(path: impl Into<String>, content: impl Into<Vec<u8>>) -> (String, Vec<u8>) {
    (path.into(), content.into())
}

pub fn metadata(namespace: &str, name: &str, labels: Value) -> Value {
    json!({"creationTimestamp": CREATED, "labels": labels, "name": name, "namespace": namespace, "uid": format!("uid-{name}")})
}

pub fn pod(namespace: &str, app: &str) -> Value {
    let container = json!({"image": format!("example.com/{app}:1"), "name": "app", "ports": [{"containerPort": 8080}]});
    let status = json!({
        "conditions": [{"lastTransitionTime": CREATED, "status": "True", "type": "Ready"}],
        "containerStatuses": [{"name": "app", "ready": true, "restartCount": 0, "state": {"running": {"startedAt": CREATED}}}],
        "phase": "Running", "podIP": "10.0.0.7",
    });
    json!({
        "apiVersion": "v1", "kind": "Pod", "metadata": metadata(namespace, &format!("{app}-1"), json!({"app": app})),
        "spec": {"containers": [container], "nodeName": "node-1"}, "status": status,
    })
}

pub fn service(namespace: &str, name: &str, app: &str) -> Value {
    let port = json!({"port": 80, "protocol": "TCP", "targetPort": 8080});
    json!({
        "apiVersion": "v1", "kind": "Service", "metadata": metadata(namespace, name, json!({"app": name})),
        "spec": {"clusterIP": "10.96.0.7", "ports": [port], "selector": {"app": app}, "type": "ClusterIP"},
        "status": {"loadBalancer": {}},
    })
}

/// The names of `cart` and `carts` are so close that losing a pod of one looks like a typo in its Service.
pub fn pods() -> Vec<Value> {
    vec![pod("bank", "ledger"), pod("shop", "cart"), pod("shop", "carts"), pod("shop", "checkout")]
}

pub fn services() -> Vec<Value> {
    let healthy = [("bank", "ledger"), ("shop", "cart"), ("shop", "carts")];
    let healthy = healthy.into_iter().map(|(namespace, name)| service(namespace, name, name));
    healthy.chain([service("shop", "checkout", "check-out")]).collect()
}

/// Services first, so that a cut loses pods.
pub fn objects() -> Vec<Value> {
    [services(), pods()].concat()
}

pub fn list(items: &[Value]) -> Value {
    json!({"apiVersion": "v1", "items": items, "kind": "List", "metadata": {"resourceVersion": ""}})
}

pub fn yaml(value: &Value) -> String {
    // kubectl puts times in double quotes.
    serde_yaml::to_string(value).unwrap().replace(&format!(" {CREATED}"), &format!(" \"{CREATED}\""))
}

/// A snapshot's folder, as the collector lays it out.
pub fn snapshot() -> Files {
    vec![
        file(format!("{SNAPSHOT}/services.yaml"), yaml(&list(&services()))),
        file(format!("{SNAPSHOT}/pods.yaml"), yaml(&list(&pods()))),
    ]
}

/// The files, after a manifest that vouches for them.
pub fn bundle(context: &str, files: Files) -> Files {
    use sha2::Digest;
    let entry = |(path, content): &(String, Vec<u8>)| {
        let (folder, name) = path.split_once('/').unwrap();
        json!({
            "snapshot": folder, "file": path, "resource": name.trim_end_matches(".yaml"), "status": "ok",
            "size": content.len(), "sha256": hex::encode(sha2::Sha256::digest(content)),
        })
    };
    let manifest = json!({
        "format": "inquest-bundle", "format_version": 1, "cluster": {"context": context, "uid": format!("uid-{context}")},
        "entries": files.iter().map(entry).collect::<Vec<_>>(),
    });
    [vec![file("manifest.json", manifest.to_string())], files].concat()
}

/// A header whose path is taken as it is. The tar crate would refuse to write `..`.
pub fn tar_header(path: &str, kind: tar::EntryType, size: u64) -> tar::Header {
    let mut header = tar::Header::new_gnu();
    header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_cksum();
    header
}

pub fn tar(files: &Files) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (path, content) in files {
        archive.append(&tar_header(path, tar::EntryType::Regular, content.len() as u64), &content[..]).unwrap();
    }
    archive.into_inner().unwrap()
}

pub fn zip(files: &Files) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, content) in files {
        archive.start_file(path, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn xz(bytes: &[u8]) -> Vec<u8> {
    liblzma::encode_all(bytes, 0).unwrap()
}

pub fn zstd(bytes: &[u8]) -> Vec<u8> {
    zstd::encode_all(bytes, 1).unwrap()
}

/// A temporary folder, in which the binary runs.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: Files) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (path, content) in files {
            let path = folder.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, content).unwrap();
        }
        folder
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn command(&self, args: &[&str]) -> assert_cmd::Command {
        let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_inquest"));
        command.current_dir(self.path()).args(args);
        command
    }

    /// The output of a run that succeeds.
    #[track_caller]
    pub fn stdout(&self, args: &[&str]) -> String {
        String::from_utf8(self.command(args).assert().success().get_output().stdout.clone()).unwrap()
    }

    /// The message of a run that could not do it.
    #[track_caller]
    pub fn error(&self, args: &[&str]) -> String {
        String::from_utf8(self.command(args).assert().code(2).stdout("").get_output().stderr.clone()).unwrap()
    }

    #[track_caller]
    pub fn analyze(&self, args: &[&str]) -> Analysis {
        Analysis(serde_json::from_str(&self.stdout(&[&["analyze", "--format", "json"], args].concat())).unwrap())
    }
}

#[track_caller]
pub fn analyze_folder(files: Files) -> Analysis {
    Folder::with(files).analyze(&["."])
}

#[track_caller]
pub fn analyze_file(name: &str, content: impl Into<Vec<u8>>) -> Analysis {
    Folder::with(vec![file(name, content)]).analyze(&[name])
}

#[derive(Debug)]
pub struct Analysis(pub Value);

impl Analysis {
    pub fn count(&self, kind: &str) -> u64 {
        self.0["objects"][kind].as_u64().unwrap_or(0)
    }

    /// The warning and critical findings, each as `CODE NAMESPACE/NAME`.
    pub fn alarms(&self) -> Vec<String> {
        let loud = self.0["findings"].as_array().unwrap().iter().filter(|finding| finding["severity"] != "info");
        loud.map(|finding| {
            let [code, namespace, name] = ["/code", "/subject/namespace", "/subject/name"]
                .map(|field| finding.pointer(field).unwrap().as_str().unwrap_or_default());
            format!("{code} {namespace}/{name}")
        })
        .collect()
    }

    /// The gaps that are damage, or those that are not, each as `ABOUT: REASON`.
    pub fn gaps(&self, damage: bool) -> Vec<String> {
        let gaps = self.0["gaps"].as_array().unwrap().iter().filter(|gap| gap["damage"] == damage);
        gaps.map(|gap| format!("{}: {}", gap["about"].as_str().unwrap(), gap["reason"].as_str().unwrap())).collect()
    }

    #[track_caller]
    pub fn assert_gap(&self, damage: bool, phrase: &str) {
        assert!(self.gaps(damage).iter().any(|gap| gap.contains(phrase)), "no {phrase:?} in {:#}", self.0["gaps"]);
    }
}
