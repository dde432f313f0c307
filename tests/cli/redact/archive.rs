//! The bundle is a sound archive with true checksums, and writing it harms no other file.

use serde_json::{Value, json};

use super::*;

#[test]
fn any_tools_dump_becomes_a_bundle_with_true_checksums() {
    for (tool, files) in crate::inputs::other_tools() {
        let folder = dump(files);
        redact(&folder, "dump", &[]);
        let (before, after) = (folder.analyze(&["dump"]), folder.analyze(&[SAFE]));
        assert_eq!((after.alarms(), &after.0["objects"]), (vec![TYPO.into()], &before.0["objects"]), "{tool}");
        let members = members(&folder);
        assert_eq!(members[0].0, "manifest.json");
        assert!(
            members.iter().any(|(path, text)| path.ends_with("/logs/shop/cart-1/app.log") && text.contains("stopping"))
        );
        let inventory: Value = serde_json::from_str(&folder.stdout(&["inspect", SAFE, "--format", "json"])).unwrap();
        let intact: Value = members[1..].iter().map(|(path, _)| (path.clone(), "intact")).collect();
        assert_eq!(
            (&inventory["bundles"][0]["format_version"], &inventory["bundles"][0]["checksums"]),
            (&json!(1), &intact)
        );
    }
}

#[test]
fn a_changed_file_does_not_come_out_vouched_for() {
    let mut files = bundle("eu", snapshot());
    files[2].1 = yaml(&list(&pods())).replace("10.0.0.7", "10.0.0.8").into();
    let manifest_last: Files = files.iter().rev().cloned().collect();
    let folder = dump(files.clone());
    std::fs::write(folder.path().join("first.tar"), tar(&files)).unwrap();
    std::fs::write(folder.path().join("last.tar"), tar(&manifest_last)).unwrap();
    for input in ["dump", "first.tar", "last.tar"] {
        redact(&folder, input, &[]);
        folder.analyze(&[SAFE]).assert_gap(true, "pods.yaml: checksum mismatch");
    }
}

#[test]
fn an_input_is_never_replaced_and_a_failure_leaves_no_file() {
    let original = zstd(&tar(&snapshot()));
    let folder = Folder::with(vec![file("in.tar.zst", original.clone()), file("notes.json", "{}")]);
    for (args, reason) in [
        (&["in.tar.zst", "-o", "./in.tar.zst"][..], "would replace the input"),
        (&[".", "-o", "in.tar.zst"], "would replace the input"),
        (&["in.tar.zst", "-o", SAFE, "--anonymize", "--map", "in.tar.zst"], "must be apart"),
        (&["in.tar.zst", "-o", SAFE, "--anonymize", "--map", SAFE], "must be apart"),
        (&["in.tar.zst", "-o", SAFE, "--anonymize", "--map", "notes.json"], "is not a map"),
        (&["in.tar.zst", "-o", "safe.zip"], "end its name in .tar.zst or .tar.gz"),
        (&["notes.json", "-o", SAFE], "found nothing"),
    ] {
        let message = folder.error(&[&["redact"], args].concat());
        assert!(message.contains(reason), "{message}");
    }
    assert_eq!(std::fs::read(folder.path().join("in.tar.zst")).unwrap(), original);
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

#[test]
fn a_member_of_many_frames_is_whole_in_both_packings() {
    let log: String = (0..5000).map(|line| format!("{line}{}\n", " .".repeat(500))).collect();
    let path = format!("logs/shop/{}/app.log", "cart-".repeat(30));
    let folder = shop_with(&path, log.clone());
    redact(&folder, "dump", &["--unmasked-logs"]);
    assert!(members(&folder).contains(&(format!("{SNAPSHOT}/{path}"), log)));
    let inventory = folder.stdout(&["inspect", SAFE, "--format", "json"]);
    assert!(inventory.contains(r#"app.log": "intact""#), "{inventory}");

    folder.stdout(&["redact", "dump", "--unmasked-logs", "-o", "safe.tar.gz"]);
    let [zstd, gzip] = [SAFE, "safe.tar.gz"].map(|name| std::fs::File::open(folder.path().join(name)).unwrap());
    let from_gzip = std::io::read_to_string(flate2::read::GzDecoder::new(gzip)).unwrap();
    assert!(from_gzip.into_bytes() == zstd::decode_all(zstd).unwrap());
}
