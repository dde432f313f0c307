//! Tests packet loss.

use super::*;

#[test]
fn packets_are_lost_where_retransmissions_rose_the_most() {
    let resent = |node: &str, after| series("node_netstat_Tcp_RetransSegs", json!({"node": node}), counter(0.1, after));
    let dump = measured(shop(), &[resent("n1", 5.0), resent("n2", 40.0), latency("api", 0.01, 0.4)]);
    let loss = root(&dump, "metric.packet-loss", "n2", Some(Reason::PacketLoss));
    assert_eq!(dump.finding("metric.slow").caused_by, [loss.id]);
    assert_quiet(&[resent("n1", 0.9)]);
}

#[test]
fn an_exporters_address_names_its_node_and_loss_explains_only_a_slow_node() {
    let dump = cluster(&[("a", "n1", ""), ("b", "n1", ""), ("c", "n1", "")]);
    let dump = dump.with("Node", "n1", "status: {addresses: [{type: InternalIP, address: 10.0.0.5}]}");
    let drops = series("node_network_receive_drop_total", json!({"instance": "10.0.0.5:9100"}), counter(0.0, 30.0));
    let dump = measured(dump, &[drops, latency("a", 0.02, 0.5), latency("b", 0.02, 0.02), latency("c", 0.02, 0.02)]);
    assert_eq!(dump.finding("metric.packet-loss").subject.name, "n1");
    assert_eq!(dump.finding("metric.slow").reason, Some(Reason::Latency));
}
