//! `--pattern` and `--anonymize` hide what is private though it is no credential.

use serde_json::Value;

use super::*;

#[test]
fn patterns_are_masked_in_objects_logs_and_paths() {
    let folder = shop_with("logs/bank/ledger-1/app.log", "paid ORD-12345678\n");
    std::fs::write(folder.path().join("patterns"), "\u{feff}# orders\r\nORD-[0-9]{8}\r\n").unwrap();
    let summary = redact(&folder, "dump", &["--pattern", "ledger", "--patterns", "patterns"]);
    assert_lacks(&everything(&folder), &["ledger", "12345678"]);
    assert!(everything(&folder).contains("paid <redacted>\n") && summary.contains(" pattern\n"), "{summary}");
    for (pattern, reason) in [("(", "is not a regular expression"), ("a*", "matches empty text")] {
        assert!(folder.error(&["redact", "dump", "-o", SAFE, "--pattern", pattern]).contains(reason));
    }
}

#[test]
fn a_pattern_that_changes_a_finding_is_reported() {
    let summary = redact(&dump(snapshot()), "dump", &["--pattern", "check-?out"]);
    assert!(summary.contains("lost: critical service.selector-typo"), "{summary}");
}

#[test]
fn pseudonyms_hide_names_keep_the_typo_and_are_only_in_the_map() {
    let log = "maria.lopez@initech.com at 198.51.100.7 cannot use projects/initech-4821 from checkout\n";
    let folder = dump(bundle(
        "prod-osaka",
        [snapshot(), vec![file(format!("{SNAPSHOT}/logs/shop/cart-1/app.log"), log)]].concat(),
    ));
    redact(&folder, "dump", &["--anonymize"]);
    let (bundle, after) = (everything(&folder), folder.analyze(&[SAFE]));
    let private = ["checkout", "check-out", "ledger", "osaka", "lopez", "initech", "-4821 ", "198.51.100.7"];
    assert_lacks(&bundle, &private);
    let map: Value =
        serde_json::from_slice(&std::fs::read(folder.path().join("safe.tar.zst.map.json")).unwrap()).unwrap();
    assert_lacks(&bundle, &[map["key"].as_str().unwrap()]);
    let [shop, checkout] = ["shop", "checkout"].map(|name| map["names"][name].as_str().unwrap());
    assert_eq!(after.alarms(), [format!("service.selector-typo {shop}/{checkout}")]);

    redact(&folder, "dump", &["--anonymize", "--threads", "1"]);
    assert_eq!(everything(&folder), bundle, "the same map gives the same bytes");
    redact(&folder, "dump", &["--anonymize", "--map", "another.json"]);
    assert_ne!(folder.analyze(&[SAFE]).alarms(), after.alarms(), "a new map has a new key");
}
