//! Tests EKS's upgrade insights.

use super::*;

#[test]
fn an_insight_counts_until_the_cluster_has_its_version() {
    let found = |status, version| {
        let name = "Deprecated APIs removed in Kubernetes v1.32";
        let insight = json!({"name": name, "kubernetesVersion": "1.32", "insightStatus": {"status": status}});
        let cluster = json!({"name": "prod", "status": "ACTIVE", "version": version, "platformVersion": "eks.1"});
        problems(&dump(&[json!({"insights": [insight]}), json!({"cluster": cluster})]))
    };
    assert_eq!(found("ERROR", "1.31"), ["cloud.insight-failing prod"]);
    assert!(
        found("ERROR", "1.32").is_empty() && found("PASSING", "1.31").is_empty() && found("WARNING", "1.31").is_empty()
    );
}
