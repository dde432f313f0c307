//! These tests hold this masker and the collector's equal, on seeded text and objects, with each awk that is installed.

use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::Command;

use itertools::Itertools;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

const NAMES: &str = "password|DB_PASSWORD|apiKey|STRIPE_KEY|X-Api-Key|token|auth|private_key_pem|secretName|topologyKey|\
    sharing-key|user|value|name|Authorization|Cookie|dsn|Pwd|FailedToGetSecret|requirepass|DB_HOST|DB_PORT|CART_ADDR|\
    DATABASE_URL|JAVA_OPTS|AWS_REGION|LOGIN|cidr-global|search-order|config|image";
const VALUES: &str = "hunter2|Zx9,Fake|two words|true|8080|$(REF)|é1|a@b|-x|it's|db|db:5432|a:1,b:2|10.0.0.7|cart.shop.svc|\
    192.0.2.0/28|desc|/etc/tls/a.key|ghp_FAKEFAKEFAKE|npm_FAKEFAKEFAKEFAKE0|<redacted>|<redacted>#ab12-7|-Xmx64m -Da=b|\
    postgres://app:p,w@db:5432/x?y=1|https://tok3n@scm.test/a|http://cart:80/|amqp://a@b:c@mq|u:p@tcp(db:3306)/x|\
    Host=db;Port=5432;Password=a b|redis:6379,password=x|unexpected status: 403|Bearer abc.1|address-pools: []|\
    xK9#mP2$vL|Summer2024!|dragon2024|qzxwvbnmkl|Zm9v/K7MDENG+bPx/RfiC==|Http11NioProtocol|podIPs|CoreV1Api|A8F3K-2M9X1-P0Q7R|\
    9f86d081884c7d659a2feaa0c55ad015|5f0c1e9a-7b1d-4c52-9a2f-eaa0c55ad015|web-7d9c6b8f54-x2k9q|i-0a47f3b2c9d8e1f60|p(9X]k;2!q|\
    blue-horse-battery-staple|required variable|API_KEY|3f2a1b9|Qx7Lm2Zp@db.shop.test|/a?t=Qx7Lm2Zp&b=1|\\nQx7Lm2Zp";
/// `N` stands for a name, and `V` for a value.
const PHRASES: &str = "N=V|N: V|N = \"V\"|\"N\":\"V\"|\\\"N\\\":\\\"V\\\"|'N': 'V'|--N V|--N=V|[\"--N\", \"V\"]|N V|N:V|V|\
    <N>V</N>|/x?N=V&code=V|Server=db;N=V;a=b|N={V}|scott/V@orcl|WITH PASSWORD 'V'|CREATE USER a IDENTIFIED BY V;|\
    proxy_set_header N V;|mysql -pV|curl -u admin:V|redis-cli -a V|docker login -p V|sqlcmd -P V|name: N, value: V|\
    selector N=V|N: |\\\n|\n|\n  |-----BEGIN KEY-----|-----END KEY-----|~ N = \"V\" -> \"V\"|\
    \x1b[31mN\x1b[0m=V \x1b[1mx|commit V|request_id=V|sandbox of V|the password is V|password for admin: V|with password V|\
    password \"V\"|login admin / V|[N] => V|define('N', 'V')|N: Some(\"V\")|a%26N%3DV|+ [ -z V ]|add_user bob V|saw V.";
const WORDS: &str = "mysql|curl|redis-cli|sshpass|-p|-pV|-u|admin:V|-a|--user|--N|--N=V|N=V|V|add_user|V";

fn one_of(list: &'static str) -> impl Strategy<Value = &'static str> {
    select(list.split('|').collect_vec())
}

fn filled(forms: &'static str) -> impl Strategy<Value = String> {
    (one_of(forms), one_of(NAMES), one_of(VALUES)).prop_map(|(form, name, value)| {
        let slot = super::pattern!(r"\b[NV]\b|\BV$");
        slot.replace_all(form, |found: &regex::Captures| if &found[0] == "N" { name } else { value }).into()
    })
}

fn text() -> impl Strategy<Value = String> {
    prop::collection::vec(filled(PHRASES), 1..4).prop_map(|phrases| phrases.join(" "))
}

fn object() -> impl Strategy<Value = Value> {
    let pairs = || prop::collection::vec((one_of(NAMES), one_of(VALUES)), 1..4);
    let words = || prop::collection::vec(filled(WORDS), 1..4);
    let paths = "/data/N|/spec/env/0/value|/metadata/labels/N|/spec/N|/spec/args/1";
    let kinds = "Pod|Secret|ConfigMap|Service";
    (one_of(kinds), pairs(), pairs(), words(), words(), text(), filled(paths), one_of(VALUES)).prop_map(
        |(kind, fields, variables, command, args, message, path, patched)| {
            let fields = Value::from_iter(fields);
            let listed = variables.iter().map(|(name, value)| json!({"name": name, "value": value})).collect_vec();
            json!({
                "data": fields, "kind": kind, "metadata": {"annotations": fields, "labels": fields},
                "spec": {"command": command, "args": args, "env": listed, "httpHeaders": listed, "message": format!("log {message}")},
                "patch": [{"op": "add", "path": path, "value": patched}],
            })
        },
    )
}

fn samples<T: std::fmt::Debug>(strategy: impl Strategy<Value = T>, count: usize) -> Vec<T> {
    let mut runner = TestRunner::deterministic();
    (0..count).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect()
}

/// The output of each awk, with its name.
fn collectors(format: &str, input: &str) -> Vec<(PathBuf, String)> {
    let path = std::env::var_os("PATH").unwrap();
    let find = |name| std::env::split_paths(&path).map(|folder| folder.join(name)).find(|awk| awk.exists());
    let awks = ["awk", "mawk", "gawk", "original-awk", "busybox"].into_iter().filter_map(find);
    let outputs = awks.unique_by(|awk| awk.canonicalize().unwrap()).map(|awk| {
        let (folder, mut stdin) = (tempfile::tempdir().unwrap(), tempfile::tempfile().unwrap());
        std::os::unix::fs::symlink(&awk, folder.path().join("awk")).unwrap();
        stdin.write_all(input.as_bytes()).and_then(|()| stdin.rewind()).unwrap();
        let done = Command::new("bash")
            .args([concat!(env!("CARGO_MANIFEST_DIR"), "/collectors/collect.sh"), "--mask", format])
            .env("PATH", format!("{}:{}", folder.path().display(), path.display()))
            .stdin(stdin)
            .output()
            .unwrap();
        assert_eq!(String::from_utf8_lossy(&done.stderr), "", "{awk:?}");
        (awk, String::from_utf8(done.stdout).unwrap())
    });
    let outputs = outputs.collect_vec();
    assert!(!outputs.is_empty(), "no awk is installed");
    outputs
}

#[test]
fn both_mask_text_alike() {
    // The line between two samples ends a key, a block or a command.
    let input = samples(text(), 500).iter().map(|text| format!("{text}\n-----END KEY----- .\n")).join("");
    let expected = super::text(&input);
    assert!(expected.matches(super::MARK).count() > 300);
    for (awk, output) in collectors("text", &input) {
        let lines = input.lines().zip_eq(expected.lines()).zip_eq(output.lines());
        let unlike = lines.filter(|((_, ours), theirs)| ours != theirs).take(8).collect_vec();
        assert!(unlike.is_empty(), "input, Rust, {awk:?}: {unlike:#?}");
    }
}

#[test]
fn both_mask_objects_alike() {
    let input = Value::from(samples(object(), 120));
    let mut expected = input.clone();
    super::value(&mut expected);
    for (format, written) in [("json", input.to_string()), ("yaml", serde_yaml::to_string(&input).unwrap())] {
        for (awk, output) in collectors(format, &written) {
            let output: Value = serde_yaml::from_str(&output).unwrap();
            let mut unlike = Vec::new();
            compare(&input, &expected, &output, &mut unlike);
            assert!(unlike.is_empty(), "input, Rust, {awk:?} on {format}:\n{}", unlike.iter().take(8).join("\n"));
        }
    }
}

fn compare(input: &Value, ours: &Value, theirs: &Value, unlike: &mut Vec<String>) {
    match ours {
        _ if ours == theirs => {}
        Value::Array(all) if all.iter().all(Value::is_object) => {
            all.iter().zip(0..).for_each(|(ours, at)| compare(&input[at], ours, &theirs[at], unlike));
        }
        Value::Object(all) if all.values().any(|field| !field.is_string()) => {
            all.iter().for_each(|(key, ours)| compare(&input[key], ours, &theirs[key], unlike));
        }
        _ => unlike.push(format!("{input}\n{ours}\n{theirs}\n")),
    }
}
