//! Tests firing alerts.

use super::*;

#[test]
fn a_firing_alert_supports_a_finding_or_is_one() {
    let alert = |name: &str, status: Value| {
        let labels = json!({"alertname": name, "namespace": "shop", "service": "api"});
        json!({"labels": labels, "status": status, "startsAt": "2026-09-04T11:45:00Z"})
    };
    let listed = json!([alert("ApiSlow", json!({"state": "active"}))]);
    let posted = json!({"version": "4", "alerts": [alert("ApiSlow", json!("firing"))]});
    for payload in [listed, posted] {
        let dump = shop().file("alerts.json", &payload.to_string());
        assert!(root(&dump, "metric.alert", "api", None).weight.is_unexplained);
        let dump = measured(dump, &[latency("api", 0.02, 0.5)]);
        assert_eq!(dump.codes("metric."), ["metric.slow"]);
        assert_cites(&dump.finding("metric.slow"), "ApiSlow");
    }
    let quiet = json!([
        alert("A", json!("resolved")),
        alert("B", json!("pending")),
        alert("InfoInhibitor", json!("firing")),
        alert("Watchdog", json!("firing"))
    ]);
    assert_eq!(shop().file("alerts.json", &quiet.to_string()).codes("metric."), [""; 0]);
}

#[test]
fn a_slight_alert_is_a_note_and_keeps_the_input_from_being_called_healthy() {
    let muted = json!([{"labels": {"alertname": "CheckoutFails"}, "status": {"state": "suppressed"}, "startsAt": "2026-09-04T11:45:00Z"}]);
    let listed = json!({"data": {"alerts": [{"labels": {"alertname": "CheckoutFails"}, "state": "firing", "activeAt": "2026-09-04T11:40:00Z"}]}});
    let analysis = shop().file("a.json", &muted.to_string()).file("b.json", &listed.to_string()).analyze();
    assert_eq!(analysis.doubt, Some("an alert is firing"));
    assert!(matches!(&analysis.findings[..], [note] if !note.is_problem()));
    assert_says(&analysis.findings[0], "The alert CheckoutFails fires, and is silenced");
}

#[test]
fn alerts_are_on_the_timeline_once_with_their_end() {
    let posted = |status: &str, end: &str| {
        let labels = json!({"alertname": "ApiSlow", "namespace": "shop", "service": "api", "severity": "critical"});
        json!({"alerts": [{"labels": labels, "status": status, "startsAt": "2026-09-04T11:19:30Z", "endsAt": end}]})
            .to_string()
    };
    let history = |name: &str| {
        series(
            "ALERTS",
            json!({"alertname": name, "alertstate": "firing", "namespace": "shop", "service": "api"}),
            |_| 1.0,
        )
    };
    let all = [
        during(history("ApiSlow"), |minute| (20..30).contains(&minute)),
        history("Watchdog"),
        during(history("Late"), |minute| minute > 50),
    ];
    let dump = measured(shop(), &all)
        .file("1.json", &posted("firing", "0001-01-01T00:00:00Z"))
        .file("2.json", &posted("resolved", "2026-09-04T11:30:10Z"));
    let (written, analysis) = (dump.load(), dump.analyze());
    let timeline = Timeline::new(&written.wholes(), &written.dataset.snapshots, &analysis, &[], &Filter::default());
    let alerts = timeline.entries.iter().filter(|it| it.source == Source::Alert);
    let told: Vec<_> =
        alerts.map(|it| format!("{} {} {}", it.when.time.strftime("%T"), it.level.as_str(), it.summary)).collect();
    let expected = [
        "11:19:30 critical alert ApiSlow fires",
        "11:30:10 recovery alert ApiSlow is resolved",
        "11:51:00 warning alert Late fires",
    ];
    assert_eq!(told, expected);
    assert_says(&dump.finding("metric.alert"), "Late");
}
