use itertools::Itertools;
use serde_json::{Value, json};

use crate::input::yaml;
use crate::model::Snapshot;
use crate::testing::Dump;

const POOL: &str = "projects/demo/locations/europe-west1/clusters/prod/nodePools/web";

fn read(path: &str, text: &str) -> Snapshot {
    Dump::new().file(path, text).load().dataset.snapshots.pop().unwrap()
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

fn fleet() -> Dump {
    let failed = |cluster: &str| {
        let link = format!("projects/demo/locations/{cluster}/nodePools/web");
        json!({"name": "web", "selfLink": link, "status": "ERROR"})
    };
    let pools = ["eu/clusters/prod", "us/clusters/prod", "us/clusters/test"].map(failed);
    Dump::new().file("pools.json", &format!("{:#}", json!(pools)))
}

#[test]
fn findings_on_several_clusters_are_kept_apart() {
    let analysis = fleet().analyze();
    let openings =
        analysis.findings.iter().map(|finding| finding.summary.split(',').next().unwrap()).sorted().collect_vec();
    assert_eq!(openings, ["In cluster eu/prod", "In cluster test", "In cluster us/prod"]);
    assert!(analysis.findings.iter().map(|finding| &finding.id).all_unique());
    assert!(analysis.gaps[0].reason.contains("--cluster"));
}

#[test]
fn one_of_several_clusters_can_be_picked() {
    let picked = |name| {
        let mut snapshots = fleet().load().dataset.snapshots;
        super::pick(&mut snapshots, name)?;
        assert_eq!((snapshots[0].cluster.label(), snapshots[0].gaps.len()), (name, 0));
        Ok::<_, String>(snapshots[0].cloud.pools.iter().map(|pool| pool.place.located()).join(" "))
    };
    assert_eq!(["test", "eu/prod"].map(|name| picked(name).unwrap()), ["us/test", "eu/prod"]);
    assert!(picked("prod").unwrap_err().ends_with("give one of eu/prod, us/prod"));
    assert!(picked("stage").unwrap_err().ends_with("eu/prod, us/prod, test"));
}

#[test]
fn a_node_pool_of_another_cloud_is_neither_gkes_nor_damaged() {
    let pool = |field: &str, value: &str, surge: Value| {
        read("pool.json", &json!({"name": "web", "upgradeSettings": {"maxSurge": surge}, field: value}).to_string())
    };
    for (field, value) in
        [("id", "/subscriptions/0/agentPools/web"), ("vmSize", "Standard_D2"), ("arn", "arn:aws:eks:web")]
    {
        for snapshot in [pool(field, value, json!("33%")), pool(field, value, json!(1))] {
            assert!(snapshot.cloud.is_empty() && snapshot.gaps.is_empty(), "{field}: {:?}", snapshot.gaps);
        }
    }
    assert_eq!(pool("status", "RUNNING", json!(1)).cloud.pools.len(), 1);
    assert!(pool("status", "RUNNING", json!("33%")).gaps[0].damage);
}

#[test]
fn an_update_of_eks_takes_the_only_cluster_that_the_input_names() {
    let update = r#"{"update": {"id": "1", "status": "Failed", "type": "VersionUpdate", "errors": []}}"#;
    let cluster = |dump: Dump| {
        let written = dump.file("update.json", update).load();
        written.dataset.snapshots[0].cloud.managed.operations[0].target.path.cluster.clone()
    };
    let beside = |text: &str| cluster(Dump::new().file("notes.txt", text));
    for text in [
        "$ aws eks update-kubeconfig --region eu-west-1 --name prod\n",
        "$ kubectl config current-context\narn:aws:eks:eu-west-1:111122223333:cluster/prod\n",
        "We ran eksctl upgrade nodegroup --name web --cluster=prod\n",
        "My context is ops@prod.eu-west-1.eksctl.io\n",
    ] {
        assert_eq!(beside(text), "prod", "{text}");
    }
    assert_eq!(
        cluster(Dump::new().with("Node", "a", "{metadata: {labels: {alpha.eksctl.io/cluster-name: prod}}}")),
        "prod"
    );
    assert_eq!(beside("$ aws eks describe-cluster --name prod\n$ aws eks describe-cluster --name test\n"), "");
    assert_eq!(beside("$ aws eks describe-cluster --name $CLUSTER\n"), "");
}
