//! Checks a VPC's subnets and security groups, as `aws ec2 describe-*` prints them.

use ipnet::IpNet;
use itertools::Itertools;
use serde_json::Value;

use crate::facts::lb::LbService;
use crate::facts::lb::aws::setting;
use crate::model::{Confidence, Evidence, Finding, Fix, Port, Reason, Record};
use crate::rules::lb::error::subnet;
use crate::rules::lb::health_check_blocked;
use crate::wording::shell::sh;
use crate::wording::words::{count, some};

const CLUSTER_TAG: &str = "kubernetes.io/cluster/";

/// A subnet or a security group.
struct Ec2Resource<'a> {
    record: &'a Record,
    /// Its path in the record, ending in a dot unless it is the whole record.
    path: String,
    value: &'a Value,
    id_field: &'static str,
}

impl<'a> Ec2Resource<'a> {
    fn text(&self, field: &str) -> &'a str {
        self.value[field].as_str().unwrap_or_default()
    }

    fn id(&self) -> &'a str {
        self.text(self.id_field)
    }

    fn cite(&self) -> Evidence {
        self.record.cite(format!("{}{}", self.path, self.id_field))
    }

    fn tags(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        list(self.value, "Tags")
            .iter()
            .filter_map(|tag| Some((tag["Key"].as_str()?, tag["Value"].as_str().unwrap_or_default())))
    }

    fn is_named(&self, name: &str) -> bool {
        self.id() == name || self.text("GroupName") == name || self.tags().any(|tag| tag == ("Name", name))
    }
}

fn list<'v>(value: &'v Value, field: &str) -> &'v [Value] {
    value[field].as_array().map_or(&[], Vec::as_slice)
}

fn names<'c>(lb: &LbService<'c, '_>, annotation: &str) -> impl Iterator<Item = &'c str> + use<'c> {
    setting(lb, annotation).unwrap_or_default().split(',').map(str::trim).filter(|name| !name.is_empty())
}

/// The tag by which subnets are discovered.
fn role_tag(is_internal: bool) -> &'static str {
    if is_internal { "kubernetes.io/role/internal-elb" } else { "kubernetes.io/role/elb" }
}

pub struct Network<'a> {
    subnets: Vec<Ec2Resource<'a>>,
    groups: Vec<Ec2Resource<'a>>,
}

impl<'a> Network<'a> {
    pub fn of(lb: &LbService<'a, '_>) -> Self {
        let items = |field: &'static str, id_field: &'static str| {
            let of_record = |record: &'a Record| {
                let listed = list(&record.value, field)
                    .iter()
                    .enumerate()
                    .map(move |(index, value)| (format!("{field}[{index}]."), value));
                let whole = record.value.get(id_field).map(|_| (String::new(), &record.value));
                listed.chain(whole).map(move |(path, value)| Ec2Resource { record, path, value, id_field })
            };
            lb.cluster.snapshot.records.iter().flat_map(|record| of_record(record)).collect()
        };
        Self { subnets: items("Subnets", "SubnetId"), groups: items("SecurityGroups", "GroupId") }
    }

    pub fn cluster_name(&self, lb: &LbService<'a, '_>) -> Option<&'a str> {
        let snapshot = lb.cluster.snapshot;
        let by_context = snapshot.cluster.name.as_deref().and_then(|context| Some(context.split_once(":cluster/")?.1));
        let by_label = || snapshot.nodes.iter().find_map(|node| node.labels().get("alpha.eksctl.io/cluster-name"));
        let by_tag = || {
            let tags = self.groups.iter().flat_map(Ec2Resource::tags);
            tags.filter_map(|(key, _)| key.strip_prefix(CLUSTER_TAG)).all_equal_value().ok()
        };
        by_context.or_else(by_label).or_else(by_tag)
    }

    pub fn subnet_fixes(&self, lb: &LbService, is_internal: bool) -> Vec<Fix> {
        let (tag, is_public) = (role_tag(is_internal), !is_internal);
        let fitting = self.subnets.iter().filter(|subnet| subnet.value["MapPublicIpOnLaunch"] == is_public);
        let fitting = some(fitting.map(|subnet| format!("{} in {}", subnet.id(), subnet.text("AvailabilityZone"))));
        let hint = if fitting.is_empty() {
            String::new()
        } else {
            format!(". Going by MapPublicIpOnLaunch, these fit: {fitting}")
        };
        let kind = if is_public { "public" } else { "private" };
        let tagging = Fix::run(
            format!("Tag one {kind} subnet in each zone{hint}"),
            sh!("aws ec2 create-tags --resources FILL_IN_SUBNET_IDS --tags {}", format!("Key={tag},Value=1")),
        );
        let naming = lb.annotate(&[("service.beta.kubernetes.io/aws-load-balancer-subnets", "FILL_IN_SUBNET_IDS")]);
        match setting(lb, "subnets") {
            Some(_) => vec![Fix::run(
                format!("Name {kind} subnets of the cluster's VPC, one in each zone, with commas{hint}"),
                naming,
            )],
            None => vec![tagging, Fix::run("Or name the subnets, with commas", naming)],
        }
    }

    pub fn lacks_subnets(&self, lb: &LbService, is_internal: bool, needs_tags: bool) -> Option<Finding> {
        let (first, tag) = (self.subnets.first()?, role_tag(is_internal));
        let finding = match setting(lb, "subnets") {
            Some(_) => {
                let absent =
                    names(lb, "subnets").find(|name| !self.subnets.iter().any(|subnet| subnet.is_named(name)))?;
                lb.finding(&subnet::CODE, format!("it names the subnet {absent}, which is not in the cluster's VPC"))
                    .cite(lb.cite_annotation("service.beta.kubernetes.io/aws-load-balancer-subnets"))
            }
            None if needs_tags
                && !self
                    .subnets
                    .iter()
                    .flat_map(Ec2Resource::tags)
                    .any(|(key, value)| key == tag && matches!(value, "" | "1")) =>
            {
                lb.finding(&subnet::CODE, format!("no subnet has the tag {tag}, by which its controller finds them"))
            }
            None => return None,
        };
        let listed =
            format!("{}: {}", count(self.subnets.len(), "subnet"), some(self.subnets.iter().map(Ec2Resource::id)));
        Some(
            finding
                .confidence(Confidence::Likely)
                .detail("VPC", listed)
                .cite(first.cite())
                .fixes(self.subnet_fixes(lb, is_internal)),
        )
    }

    /// Whether a rule lets in anything that the load balancer could be.
    fn admits(&self, rule: &Value, port: u32, node_groups: &[&Ec2Resource], own_groups: &[&str]) -> bool {
        let covers = |(from, to): (i64, i64)| (from..=to).contains(&port.into());
        let is_for_port = match rule["IpProtocol"].as_str() {
            Some("-1") => true,
            Some("tcp" | "6") => rule["FromPort"].as_i64().zip(rule["ToPort"].as_i64()).is_none_or(covers),
            _ => false,
        };
        let subnets =
            self.subnets.iter().filter_map(|subnet| subnet.text("CidrBlock").parse::<IpNet>().ok()).collect_vec();
        let is_in_vpc = |range: &Value| {
            let range = range["CidrIp"].as_str().and_then(|text| text.parse::<IpNet>().ok());
            subnets.is_empty()
                || range
                    .is_none_or(|range| subnets.iter().any(|subnet| range.contains(subnet) || subnet.contains(&range)))
        };
        let may_be_balancers = |pair: &Value| {
            let nodes_own = node_groups.iter().find(|group| pair["GroupId"] == group.id());
            nodes_own.is_none_or(|group| own_groups.iter().any(|name| group.is_named(name)))
        };
        is_for_port
            && (list(rule, "IpRanges").iter().any(is_in_vpc)
                || list(rule, "UserIdGroupPairs").iter().any(may_be_balancers)
                || !list(rule, "PrefixListIds").is_empty())
    }
}

/// The port that the load balancer probes. `None` if it cannot be told.
fn probed_port(lb: &LbService, targets_pods: bool) -> Option<u32> {
    let spec = &lb.service.spec;
    let port = match (setting(lb, "healthcheck-port").filter(|port| *port != "traffic-port"), spec.ports.first()?) {
        (Some(port), _) => port.parse().ok()?,
        (None, port) if targets_pods => match port.target() {
            Port::Number(number) => number,
            Port::Name(_) => return None,
        },
        (None, _) if lb.is_local() => spec.health_check_node_port,
        (None, port) => port.node_port,
    };
    (port > 0).then_some(port)
}

/// Which groups a node has is not collected, so every group with the cluster's tag gets a chance to admit the probes.
pub fn blocked(lb: &LbService, targets_pods: bool) -> Option<Finding> {
    let network = Network::of(lb);
    let is_balancers = |group: &Ec2Resource| {
        group.text("GroupName").starts_with("k8s-elb-")
            || group.tags().any(|(key, _)| key.starts_with("elbv2.k8s.aws/"))
    };
    let is_clusters = |group: &Ec2Resource| {
        group.tags().any(|(key, _)| {
            key.starts_with(CLUSTER_TAG) || matches!(key, "aws:eks:cluster-name" | "karpenter.sh/discovery")
        })
    };
    let groups = network.groups.iter().filter(|group| is_clusters(group) && !is_balancers(group)).collect_vec();
    let (first, port) = (groups.first()?, probed_port(lb, targets_pods)?);
    let own_groups = names(lb, "security-groups").chain(names(lb, "extra-security-groups")).collect_vec();
    if lb.service.spec.ip_families.first().is_some_and(|family| family == "IPv6")
        || groups
            .iter()
            .flat_map(|group| list(group.value, "IpPermissions"))
            .any(|rule| network.admits(rule, port, &groups, &own_groups))
    {
        return None;
    }
    let source = match own_groups.iter().find(|name| name.starts_with("sg-")) {
        Some(group) => sh!("--source-group {}", group),
        None => "--cidr FILL_IN_VPC_CIDR".into(),
    };
    let group = if groups.len() == 1 { first.id() } else { "FILL_IN_NODE_GROUP_ID" };
    let allow = sh!("aws ec2 authorize-security-group-ingress --group-id {} --protocol tcp --port {}", group, port);
    let finding = lb
        .finding(
            &health_check_blocked::CODE,
            format!("no security group of the cluster admits the load balancer to port {port}"),
        )
        .reason(Reason::HealthCheck)
        .value("port", port)
        .confidence(Confidence::Likely)
        .detail("groups", some(groups.iter().map(|group| format!("{} ({})", group.id(), group.text("GroupName")))))
        .detail("unless", "the nodes also have a group without the cluster's tag")
        .cite_all(groups.iter().take(3).map(|group| group.cite()));
    Some(finding.fix(Fix::run(
        "Admit the health checks; do the same for the ports that carry traffic",
        format!("{allow} {source}"),
    )))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::rules::lb::fixtures::*;
    use crate::testing::value;

    fn with_subnet(dump: Dump, tag: &str) -> Dump {
        let subnet = json!({"SubnetId": "subnet-1", "CidrBlock": "10.0.0.0/20", "AvailabilityZone": "r1-a", "MapPublicIpOnLaunch": false, "Tags": [{"Key": tag, "Value": "1"}]});
        dump.file("aws/subnets.json", &format!("{:#}", json!({"Subnets": [subnet]})))
    }

    fn admitting(rule: &str) -> Dump {
        let among_nodes = value("{IpProtocol: '-1', UserIdGroupPairs: [{GroupId: sg-1}]}");
        let tags = json!([{"Key": "kubernetes.io/cluster/prod", "Value": "owned"}]);
        let group =
            json!({"GroupId": "sg-1", "GroupName": "nodes", "Tags": tags, "IpPermissions": [among_nodes, value(rule)]});
        let dump = eks().file("aws/security-groups.json", &format!("{:#}", json!({"SecurityGroups": [group]})));
        with_subnet(dump, "Name").served("site", "203.0.113.9")
    }

    #[test]
    fn a_rule_must_cover_the_port_and_a_source_in_the_vpc() {
        let from = |ports: &str, cidr: &str| {
            admitting(&format!("{{IpProtocol: tcp, {ports}, IpRanges: [{{CidrIp: {cidr}}}]}}"))
        };
        from("FromPort: 443, ToPort: 443", "0.0.0.0/0")
            .assert_lb("health-check-blocked", &["--group-id sg-1 --protocol tcp --port 30080"]);
        from("FromPort: 30000, ToPort: 32767", "198.51.100.0/24").assert_lb("health-check-blocked", &[]);
        from("FromPort: 30000, ToPort: 32767", "10.0.0.0/16").assert_quiet();
        admitting("{IpProtocol: '-1', UserIdGroupPairs: [{GroupId: sg-elb}]}").assert_quiet();
    }

    #[test]
    fn policy_local_is_probed_on_its_own_port() {
        let dump = admitting("{IpProtocol: tcp, FromPort: 30080, ToPort: 30080, IpRanges: [{CidrIp: 0.0.0.0/0}]}");
        dump.pending("spec: {externalTrafficPolicy: Local, healthCheckNodePort: 31999}")
            .assert_lb("health-check-blocked", &["port 31999"]);
    }

    #[test]
    fn subnets_are_recomputed_without_an_event() {
        let tagged = |tag, version| {
            let dump = eks().running("kube-system/lbc", &format!("eks/aws-load-balancer-controller:{version}"), "");
            with_subnet(dump, tag).pending("spec: {loadBalancerClass: service.k8s.aws/nlb}")
        };
        tagged("kubernetes.io/role/elb", "v2.9.0").assert_lb("subnet", &["role/internal-elb", "subnet-1 in r1-a"]);
        tagged("kubernetes.io/role/internal-elb", "v2.9.0").assert_lb("pending-unexplained", &[]);
        tagged("Name", "v2.12.0").assert_lb("subnet", &[]);
        let recent = tagged("Name", "v2.13.0");
        recent.assert_lb("pending-unexplained", &[]);
        recent
            .annotated("site", "service.beta.kubernetes.io/aws-load-balancer-subnets: 'subnet-1, subnet-9'")
            .assert_lb("subnet", &["subnet-9"]);
    }
}
