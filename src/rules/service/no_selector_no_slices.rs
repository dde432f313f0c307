//! A Service has no selector, and nobody wrote its endpoints.

use super::chain::Chain;
use super::selector;
use crate::model::{Code, Confidence, Effect, Finding, Fix, Reason, Severity};
use crate::rules::Verdict;
use crate::rules::checks;

pub const CODE: Code = Code {
    id: "service.no-selector-no-slices",
    effect: Effect::NoEndpoints,
    title: "A Service has no selector, and nobody wrote its endpoints",
    fires: "The Service has no selector, and no EndpointSlice or Endpoints object belongs to it. Or its manifest has none, beside a workload of the same name.",
    quiet: "ExternalName Services, hand-written endpoints, and dumps that hold neither kind of endpoints.",
    advice: "Add the selector, or write an EndpointSlice labelled with the Service's name.",
};

pub fn check(chain: &Chain, verdict: &mut Verdict) -> Option<Finding> {
    let (cluster, service) = (chain.cluster, chain.service);
    let is_api_server = (service.namespace(), service.name()) == ("default", "kubernetes");
    if chain.backends.are_known() || is_api_server {
        return None;
    }
    let confidence = match verdict.needs(cluster, "EndpointSlice", service.namespace()) {
        true => Confidence::Confirmed,
        // A slice can be written without an Endpoints object.
        false => cluster.coverage.is_complete("Endpoints", service.namespace()).then_some(Confidence::Possible)?,
    };
    let by_hand = format!(
        "For a backend outside the cluster, create an EndpointSlice labelled kubernetes.io/service-name={} that lists its addresses.",
        service.name()
    );
    let selection = selector::select_namesake(cluster, service);
    let finding = chain
        .finding(&CODE, Severity::Warning, "has no endpoints: it has no selector, and nobody wrote endpoints for it")
        .reason(selection.is_some().then_some(Reason::Selector))
        .confidence(confidence)
        .value("link", "slices")
        // An endpoint that is written by hand need not say that it is ready.
        .verify_instead(checks::slices(&service.subject(), "{.items[*].endpoints[*].addresses[*]}") + " | grep .")
        .since(service.metadata.creation_timestamp)
        .cite(service.cite("metadata.name"))
        .fixes(selection.map(|selection| selection.fix))
        .fix(Fix::advice(by_hand));
    Some(finding)
}

#[cfg(test)]
mod tests {
    use crate::rules::service::testing::cluster;
    use crate::testing::assert_says;

    #[test]
    fn offers_the_workload_of_the_same_name() {
        let dump = cluster().collected(&["EndpointSlice"]).app("shop/db", "app: db").service("shop/db", "");
        assert_says(&dump.finding(super::CODE.id), "set selector service/db app=db");
    }

    #[test]
    fn is_quiet_with_hand_written_endpoints_an_external_name_or_no_endpoints_collected() {
        let bare = cluster().service("shop/db", "");
        let written = bare.clone().with("Endpoints", "shop/db", "subsets: [{addresses: [{ip: 192.0.2.7}]}]");
        let external =
            bare.clone().collected(&["EndpointSlice"]).with("Service", "shop/db", "spec: {type: ExternalName}");
        for dump in [bare, written, external] {
            assert_eq!(dump.codes("service."), [""; 0]);
        }
    }
}
