//! Writes a large dump, with a known number of selector typos, as a `.tar.zst`.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::objects;

#[derive(Clone, Copy)]
pub struct Shape {
    pub pods: usize,
    pub one_namespace: bool,
    /// Every so-manyth Service has a typo.
    pub typo_every: usize,
    pub events: usize,
    pub snapshots: usize,
    pub log_lines: usize,
    pub syntax: Syntax,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    Yaml,
    /// As kubectl prints it.
    IndentedJson,
    /// As the API server sends it.
    CompactJson,
}

/// Letters only, so that no two names look like members of one series.
pub fn app_name(app: usize) -> String {
    Sha256::digest(app.to_le_bytes()).iter().take(12).map(|byte| char::from(b'a' + byte % 26)).collect()
}

impl Shape {
    pub const fn of(pods: usize) -> Self {
        Self {
            pods,
            one_namespace: false,
            typo_every: 300,
            events: pods,
            snapshots: 1,
            log_lines: 0,
            syntax: Syntax::Yaml,
        }
    }

    fn apps(self) -> usize {
        self.pods / 2
    }

    fn nodes(self) -> usize {
        self.pods.div_ceil(30)
    }

    pub fn typos(self) -> usize {
        self.apps().div_ceil(self.typo_every)
    }

    /// One item's text, cut at its placeholders, which land on the odd indexes.
    fn template(self, object: &Value) -> io::Result<Vec<String>> {
        let text = match self.syntax {
            Syntax::Yaml => {
                let quoted = regex::Regex::new("'(@[^'\n]*)'").map_err(io::Error::other)?;
                quoted.replace_all(&serde_yaml::to_string(&[object]).map_err(io::Error::other)?, "$1").into()
            }
            Syntax::IndentedJson => format!("\n{object:#}").replace("  ", "    ").replace('\n', "\n        "),
            Syntax::CompactJson => object.to_string(),
        };
        Ok(text.replace("@@sha256", "@\0sha256").split('@').map(|part| part.replace('\0', "@")).collect())
    }

    fn write_item(self, out: &mut dyn Write, template: &[String], number: usize) -> io::Result<()> {
        let app = number % self.apps();
        let name = app_name(app);
        for (index, part) in template.iter().enumerate() {
            match part.as_str() {
                _ if index % 2 == 0 => out.write_all(part.as_bytes()),
                "APP" => out.write_all(name.as_bytes()),
                "NS" => write!(out, "team-{}", if self.one_namespace { 0 } else { app / 30 }),
                "NODE" => write!(out, "node-{}", app % self.nodes()),
                "N" => write!(out, "{number}"),
                _ => out.write_all(hex::encode(Sha256::digest(format!("{number}/{index}"))).as_bytes()),
            }?;
        }
        Ok(())
    }

    fn write_list(self, out: &mut dyn Write, count: usize, healthy: &[Value], broken: &[Value]) -> io::Result<()> {
        let templates =
            |objects: &[Value]| objects.iter().map(|object| self.template(object)).collect::<io::Result<Vec<_>>>();
        let (healthy, broken) = (templates(healthy)?, templates(broken)?);
        let [head, separator, tail] = match self.syntax {
            Syntax::Yaml => ["apiVersion: v1\nitems:\n", "", "kind: List\n"],
            _ => ["{\n    \"apiVersion\": \"v1\",\n    \"items\": [", ",", "\n    ],\n    \"kind\": \"List\"\n}\n"],
        };
        let mut lead = head;
        for number in 0..count {
            for template in if number % self.typo_every == 0 && !broken.is_empty() { &broken } else { &healthy } {
                out.write_all(std::mem::replace(&mut lead, separator).as_bytes())?;
                self.write_item(out, template, number)?;
            }
        }
        out.write_all(tail.as_bytes())
    }
}

/// Gives the unpacked size.
pub fn bundle(shape: Shape, path: &Path) -> io::Result<u64> {
    // As the zstd program packs by default.
    let mut packed = zstd::Encoder::new(File::create(path)?, 3)?;
    packed.include_checksum(true)?;
    let mut archive = tar::Builder::new(packed.auto_finish());
    let mut total = 0;
    let mut add = |name: String, write: &dyn Fn(&mut dyn Write) -> io::Result<()>| {
        let mut out = BufWriter::new(tempfile::tempfile_in(path.parent().unwrap_or(path))?);
        write(&mut out)?;
        let mut file = out.into_inner()?;
        total += file.stream_position()?;
        file.rewind()?;
        archive.append_file(name, &mut file)
    };
    let lists = [
        ("deployments.apps", shape.apps(), vec![objects::workload("Deployment")], vec![]),
        ("endpointslices.discovery.k8s.io", shape.apps(), vec![objects::slice(false)], vec![objects::slice(true)]),
        ("events", shape.events, vec![objects::event()], vec![]),
        ("nodes", shape.nodes(), vec![objects::node()], vec![]),
        ("pods", shape.apps(), vec![objects::pod(1), objects::pod(2)], vec![]),
        ("replicasets.apps", shape.apps(), vec![objects::workload("ReplicaSet")], vec![]),
        ("services", shape.apps(), vec![objects::service(false)], vec![objects::service(true)]),
    ];
    for snapshot in 0..shape.snapshots {
        let folder = format!("20260904T{:02}{:02}00Z", 12 + snapshot / 60, snapshot % 60);
        for (resource, count, healthy, broken) in &lists {
            let ending = if shape.syntax == Syntax::Yaml { "yaml" } else { "json" };
            add(format!("{folder}/{resource}.{ending}"), &|out| shape.write_list(out, *count, healthy, broken))?;
        }
        let log = |out: &mut dyn Write| {
            (0..shape.log_lines).try_for_each(|line| {
                writeln!(out, "{line:09} level=info msg=\"served a request\" path=/items/{} status=200", line % 977)
            })
        };
        add(format!("{folder}/logs/team-0/busy/server.log"), &log)?;
    }
    archive.finish()?;
    Ok(total)
}
