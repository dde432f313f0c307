//! A Service's selector takes in an unrelated workload.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::chain::Chain;
use super::selector;
use crate::facts::ports;
use crate::facts::pulls::base_name;
use crate::model::{Code, Confidence, Effect, Finding, Fix, Found, Pod, Severity, Subject};
use crate::model::{Reason, label_names};
use crate::rules::checks;
use crate::wording::shell::sh;
use crate::wording::words::some;

pub const CODE: Code = Code {
    id: "service.selector-too-broad",
    effect: Effect::NoEndpoints,
    title: "A Service's selector takes in an unrelated workload",
    fires: "The selected pods belong to different applications, or to a part of one that does not offer the port. It is info when a named port keeps traffic from the others.",
    quiet: "Canary, blue/green and versioned pairs, the members of one application that all offer the port, and headless Services.",
    advice: "Add the label that only the intended pods have.",
};

/// `is_whole` is false for a chain that holds only a sample of the pods.
pub fn check(chain: &Chain, is_whole: bool) -> Option<Finding> {
    let (cluster, service) = (chain.cluster, chain.service);
    if service.is_headless()
        || chain.active_pods().map(|pod| pod.metadata.owner().map_or(pod.name(), |owner| &owner.name)).all_equal()
    {
        return None;
    }
    let by_owner: BTreeMap<Subject, &Found<Pod>> =
        chain.active_pods().map(|pod| (cluster.top_owner(pod), pod)).collect();
    let offers = |pod: &Pod| service.spec.ports.iter().any(|port| ports::is_offered(cluster, &pod.spec, port));
    let (main, main_pod) = by_owner.iter().min_by_key(|(owner, pod)| {
        (owner.name != service.name(), !offers(pod), !label_names::are_related(&owner.name, service.name()))
    })?;
    let is_stranger = |(owner, pod): &(&Subject, &&Found<Pod>)| {
        let is_other_app = label_names::app(pod.labels())
            .zip(label_names::app(main_pod.labels()))
            .is_some_and(|(a, b)| !label_names::are_variants(a, b));

        let is_unnamed_other = label_names::app(pod.labels()).is_none() && images(pod) != images(main_pod);
        !label_names::are_variants(&owner.name, &main.name)
            && (is_other_app || is_unnamed_other || offers(main_pod) && !offers(pod))
    };
    let strangers: Vec<_> = by_owner.iter().filter(is_stranger).collect();
    let (_, example) = strangers.first()?;
    let gets_traffic = strangers
        .iter()
        .any(|(_, pod)| service.spec.ports.iter().any(|port| ports::resolve(cluster, &pod.spec, port).is_some()));
    let (severity, effect) =
        if gets_traffic { (Severity::Warning, "sends traffic to") } else { (Severity::Info, "selects") };
    let owners = strangers.iter().map(|(owner, _)| owner);
    let others = if is_whole { some(owners) } else { some(owners.take(5)) + " and others" };
    let key = service.spec.selector.iter().next().map_or("", |(key, _)| key);
    let stranger = example.metadata.owner().map_or(example.name(), |owner| &owner.name);
    let listed = checks::slices(&service.subject(), r#"{range .items[*].endpoints[*]}{.targetRef.name}{"\n"}{end}"#);
    let is_gone = checks::lacks(&listed, &sh!("-xE {}", format!("{stranger}(-[a-z0-9]{{5}}|-[0-9]+)?")));
    let finding = chain
        .finding(&CODE, severity, format_args!("{effect} {} as well as {main}: its selector is too broad", others))
        .reason(Reason::Selector)
        .confidence(Confidence::Likely)
        .verify_instead(format!("{is_gone} && {}", checks::has_ready_endpoint(&service.subject())))
        .detail("selector", selector::with_writer(service))
        .details(
            "pods",
            [(main, main_pod)]
                .into_iter()
                .chain(strangers.iter().copied())
                .take(5)
                .map(|(owner, pod)| format!("{}  {owner}", label_names::lasting(pod.labels()))),
        )
        .cite(service.cite(format!("spec.selector.{key}")))
        .cite(example.cite(format!("metadata.labels.{key}")));
    Some(match selector::select(cluster, service, main, main_pod.labels(), &service.spec.selector) {
        Some(selection) => selection.add_to(finding),
        None => finding
            .fix(Fix::advice(format!("Give the pods of {main} a label of their own, then add it to the selector."))),
    })
}

fn images(pod: &Pod) -> Vec<&str> {
    pod.spec.containers.iter().map(|container| base_name(&container.image)).collect()
}

#[cfg(test)]
mod tests {
    use crate::rules::service::testing::cluster;
    use crate::testing::assert_says;

    #[test]
    fn narrows_the_selector_to_the_intended_workload() {
        let dump = cluster()
            .app("bank/accounts", "app: accounts, team: core")
            .app("bank/mailer", "app: mailer, team: core")
            .service("bank/accounts", "team: core");
        let finding = dump.finding(super::CODE.id);
        assert_says(&finding, "sends traffic to Deployment bank/mailer");
        assert_says(&finding, "set selector service/accounts app=accounts,team=core");
    }

    #[test]
    fn is_quiet_for_a_blue_green_pair() {
        let dump = cluster()
            .app("bank/web-blue", "app: web-blue, role: web")
            .app("bank/web-green", "app: web-green, role: web")
            .service("bank/web", "role: web");
        assert_eq!(dump.codes("service."), [""; 0]);
    }
}
