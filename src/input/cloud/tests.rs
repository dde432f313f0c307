use itertools::Itertools;
use serde_json::{Value, json};

use crate::input::yaml;
use crate::model::Snapshot;
use crate::testing::Dump;

const POOL: &str = "projects/demo/locations/europe-west1/clusters/prod/nodePools/web";

fn read(path: &str, text: &str) -> Snapshot {
    Dump::new().file(path, text).load().dossier.snapshots.pop().unwrap()
}

fn operation(name: &str) -> Value {
    let link = format!("https://container.googleapis.com/v1/{POOL}");
    json!({"name": name, "operationType": "UPGRADE_NODES", "startTime": "2026-09-04T11:00:00Z", "targetLink": link})
}

#[test]
fn operations_read_the_same_as_json_as_a_yaml_stream_and_in_an_envelope() {
    let operations = [operation("one"), operation("two")];
    let stream = operations.iter().map(|one| format!("---\n{}", yaml::general::to_string(one))).join("");
    for text in [format!("{:#}", json!(operations)), stream, json!({"operations": operations}).to_string()] {
        let found = read("saved.txt", &text).cloud.operations;
        let names = found.iter().map(|found| (found.name.as_str(), found.place.pool.as_str())).collect_vec();
        assert_eq!(names, [("one", "web"), ("two", "web")], "{text}");
    }
}

#[test]
fn an_operation_of_compute_engine_is_not_one_of_gke() {
    let mut foreign = operation("one");
    foreign["kind"] = "compute#operation".into();
    assert!(read("operations.json", &json!([foreign]).to_string()).cloud.operations.is_empty());
}

#[test]
fn a_saved_error_takes_its_pool_from_the_command_above_it() {
    let saved = "$ gcloud container node-pools rollback web \\\n  --cluster=prod --zone europe-west1-b\n\
                 \x1b[1;31mERROR:\x1b[0m (gcloud.container.node-pools.rollback) ResponseError: code=400, message=Busy.\n";
    let [error] = &read("terminal.txt", saved).cloud.errors[..] else { panic!("one error") };
    assert_eq!([&error.place.pool, &error.place.cluster, &error.message], ["web", "prod", "Busy."]);
}

#[test]
fn a_plan_reads_the_same_as_coloured_text_and_as_json() {
    let text = format!(
        "Terraform will perform the following actions:\n\n\
         \x1b[1m  # google_container_node_pool.main\x1b[0m will be updated in-place\n  \
         \x1b[33m~\x1b[0m resource \"google_container_node_pool\" \"main\" {{\n        id      = \"{POOL}\"\n      \
         \x1b[33m~\x1b[0m version = \"1.35.1\" \x1b[33m->\x1b[0m \"1.34.3\"\n    }}\n"
    );
    let change = json!({"before": {"id": POOL, "version": "1.35.1"}, "after": {"id": POOL, "version": "1.34.3"}});
    let resource =
        json!({"address": "google_container_node_pool.main", "type": "google_container_node_pool", "change": change});
    let from_ci = text.lines().map(|line| format!("2026-09-04T11:00:00.1234567Z {line}\n")).join("");
    for text in [text, from_ci, json!({"terraform_version": "1.9.0", "resource_changes": [resource]}).to_string()] {
        let plans = read("plan.txt", &text).cloud.plans;
        let (pool, version) = (&plans[0].pools[0], plans[0].pools[0].version().unwrap());
        assert_eq!([&pool.place.pool, &version.before, &version.after], ["web", "1.35.1", "1.34.3"]);
    }
}

#[test]
fn probe_logs_read_with_times_and_without() {
    let timed = "2026-09-04T11:00:00Z 200 0.01 0\n2026-09-04T11:00:01Z 000 2.00 28\n2026-09-04T11:00:02Z 503 0.01 0\n";
    for (text, has_times) in
        [(timed, true), ("200\n000\n503\n", false), ("200000503", false), ("200 000 503\r\n", false)]
    {
        let probes = read("probe.log", text).cloud.probes;
        assert_eq!(probes[0].samples.iter().map(|sample| sample.failed).collect_vec(), [false, true, true], "{text}");
        assert_eq!(probes[0].span().is_some(), has_times);
    }
}

#[test]
fn an_access_log_is_no_probe_log() {
    assert!(read("access.txt", &"2026-09-04T11:00:00Z 200 GET /cart\n".repeat(9)).cloud.probes.is_empty());
}

#[test]
fn a_probe_time_without_a_zone_is_not_guessed_at() {
    let snapshot = read("probe.log", "2026-09-04 11:00:00 200\n2026-09-04 11:00:01 503\n");
    assert_eq!((snapshot.cloud.probes[0].samples.len(), snapshot.cloud.probes[0].span()), (2, None));
    assert!(snapshot.gaps[0].reason.contains("no time zone"), "{:?}", snapshot.gaps);
}

#[test]
fn a_loop_of_bare_codes_may_end_with_ctrl_c_or_a_cut() {
    for text in
        [format!("{}^C", "200 ".repeat(9)), format!("{}20", "200 ".repeat(9)), format!("{}2^C", "200".repeat(9))]
    {
        assert_eq!(read("probe.log", &text).cloud.probes[0].samples.len(), 9, "{text}");
    }
}
