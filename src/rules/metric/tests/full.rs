//! Tests memory and volumes that fill or are full.

use super::*;

#[test]
fn steady_growth_towards_a_limit_is_told() {
    let memory = |top: i64| {
        let labels = json!({"namespace": "shop", "pod": "api-abc-x", "container": "app"});
        series("container_memory_working_set_bytes", labels, move |minute| 6e8 + 6e6 * minute.min(top) as f64)
    };
    root(&measured(shop(), &[memory(60)]), "metric.memory-growing", "api", None);
    assert_quiet(&[memory(35)]);

    let claim = json!({"namespace": "shop", "persistentvolumeclaim": "data"});
    let volume = |pace: f64| {
        let free = series("kubelet_volume_stats_available_bytes", claim.clone(), |minute| 2e9 - pace * minute as f64);
        [free, series("kubelet_volume_stats_capacity_bytes", claim.clone(), |_| 1e10)]
    };
    assert_says(&root(&measured(shop(), &volume(2e7)), "metric.volume-filling", "data", Some(Reason::DiskFull)), "40m");
    assert_quiet(&volume(1e3));
}

#[test]
fn one_sample_shows_a_use_at_its_limit() {
    let top = |row: &str| {
        shop().file("top.txt", &format!("$ kubectl top pods -n shop\nNAME CPU(cores) MEMORY(bytes)\n{row}\n"))
    };
    let cpu = root(&top("api-abc-x 498m 100Mi"), "metric.cpu-saturated", "api", Some(Reason::CpuSaturated));
    assert_says(&cpu, "498m CPU of 500m CPU");
    assert_cites(&cpu, "api-abc-x 498m");
    root(&top("api-abc-x 10m 1010Mi"), "metric.memory-full", "api", None);
    assert_eq!(top("api-abc-x 400m 900Mi").codes("metric."), [""; 0]);
    let young = top("api-abc-x 498m 100Mi").with(
        "Pod",
        "shop/api-abc-x",
        "metadata: {creationTimestamp: '2026-09-04T11:59:00Z'}",
    );
    assert_eq!(young.codes("metric."), [""; 0]);
    let slow = measured(top("api-abc-x 498m 100Mi"), &[latency("api", 0.02, 0.5)]);
    assert_eq!(slow.finding("metric.slow").caused_by, [cpu.id]);

    let nodes = shop()
        .file("nodes.txt", "NAME CPU(cores) CPU% MEMORY(bytes) MEMORY%\nn1 3990m 99% 1Gi 20%\nn2 1 25% 1Gi 20%\n");
    assert_eq!(nodes.finding("metric.cpu-saturated").subject.name, "n1");
}

#[test]
fn one_scrape_shows_a_full_volume_or_disk() {
    let claim = r#"{namespace="shop",persistentvolumeclaim="data"}"#;
    let volume = |used| {
        shop().file(
            "metrics.txt",
            &format!(
                "kubelet_volume_stats_used_bytes{claim} {used}\nkubelet_volume_stats_capacity_bytes{claim} 1e10\n"
            ),
        )
    };
    assert_says(&root(&volume(9.8e9), "metric.volume-full", "data", Some(Reason::DiskFull)), "(98%)");
    assert_eq!(volume(9e9).codes("metric."), [""; 0]);

    let disk = |labels: &str| {
        let text = format!(
            "node_uname_info{{nodename=\"n1\"}} 1\nnode_filesystem_avail_bytes{{{labels}}} 0\nnode_filesystem_size_bytes{{{labels}}} 1e10\n"
        );
        shop().file("node.prom", &text)
    };
    root(&disk(r#"fstype="ext4",mountpoint="/""#), "metric.volume-full", "n1", Some(Reason::DiskFull));
    assert_eq!(disk(r#"fstype="squashfs",mountpoint="/var/lib/snap""#).codes("metric."), [""; 0]);
}

#[test]
fn growth_that_begins_late_is_told_and_a_cycle_is_not() {
    let claim = json!({"namespace": "shop", "persistentvolumeclaim": "data"});
    let size = series("kubelet_volume_stats_capacity_bytes", claim.clone(), |_| 1e10);
    let used = |level: fn(i64) -> i64| {
        series("kubelet_volume_stats_used_bytes", claim.clone(), move |minute| 5e9 + 2e8 * level(minute) as f64)
    };
    let late = measured(shop(), &[size.clone(), used(|minute| (minute - 45).max(0))]);
    assert_says(&root(&late, "metric.volume-filling", "data", Some(Reason::DiskFull)), "10m");
    assert_quiet(&[size, used(|minute| (minute + 15) % 20)]);
}
