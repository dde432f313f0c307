//! A Service's pods are there, and none is ready.

use super::chain::Chain;
use crate::model::{Code, Effect, Finding, Severity, condition};
use crate::wording::words::{count, some};

pub const CODE: Code = Code {
    id: "service.pods-not-ready",
    effect: Effect::NoEndpoints,
    title: "A Service's pods are there, and none is ready",
    fires: "The Service's endpoints list addresses, and none is ready. It is info while every pod is under two minutes old and has shown no fault.",
    quiet: "At least one ready endpoint, as in a rollout or with `publishNotReadyAddresses`.",
    advice: "The labels are fine. Follow the link to the pod or node finding.",
};

pub fn check(chain: &Chain) -> Option<Finding> {
    let pods = chain.backends.list.len().max(chain.active_pods().count());
    let (severity, state) = match pods {
        1 if chain.is_starting() => (Severity::Info, "its only pod has just started".into()),
        _ if chain.is_starting() => (Severity::Info, format!("its {} only just started", count(pods, "pod"))),
        _ if chain.backends.list.iter().all(|backend| backend.terminating) && chain.active_pods().next().is_none() => {
            (Severity::Critical, "its pods are all being deleted".into())
        }
        1 => (Severity::Critical, "its only pod is not ready".into()),
        _ => (Severity::Critical, format!("none of its {pods} pods is ready")),
    };
    let readiness = chain.pods.iter().find_map(|pod| {
        Some(pod.cite(format!("status.conditions[{}].status", condition(&pod.status.conditions, "Ready")?.0)))
    });
    let finding = chain
        .finding(&CODE, severity, format_args!("has no ready endpoints: {state}"))
        .since(chain.active_pods().filter_map(|pod| pod.readiness_changed()).max())
        .details(
            "pods",
            (!chain.backends.list.is_empty()).then(|| some(chain.backends.list.iter().map(|backend| backend.pod))),
        )
        .cite_all(chain.backends.cite(chain.cluster, chain.service))
        .cite(readiness.unwrap_or_else(|| chain.service.cite("spec.selector")));
    Some(chain.follow_to_pods(finding))
}

#[cfg(test)]
mod tests {
    use crate::model::Severity;
    use crate::rules::service::testing::web;
    use crate::testing::Dump;

    fn unready() -> Dump {
        web().with("Pod", "shop/web-0", "status: {conditions: [{type: Ready, status: 'False'}]}")
    }

    #[test]
    fn fires_from_the_pods_alone_and_from_the_slices_alone() {
        for dump in [unready(), Dump::new().service("shop/web", "app: web").slice("shop/web", &[("web-0", false)])] {
            assert_eq!(dump.finding(super::CODE.id).severity, Severity::Critical);
        }
    }

    #[test]
    fn a_pod_that_just_started_is_only_a_note() {
        let dump = unready().with("Pod", "shop/web-0", "metadata: {creationTimestamp: '2026-09-04T11:59:50Z'}");
        assert_eq!(dump.finding(super::CODE.id).severity, Severity::Info);
        let silent = dump.with("Pod", "shop/web-0", "spec: {nodeName: a}").with(
            "Node",
            "a",
            "status: {conditions: [{type: Ready, status: Unknown}]}",
        );
        assert_eq!(silent.finding(super::CODE.id).severity, Severity::Critical);
    }

    #[test]
    fn is_quiet_when_unready_addresses_are_published_or_another_pod_is_ready() {
        let published = unready().with("Service", "shop/web", "spec: {publishNotReadyAddresses: true}");
        for dump in [published, unready().app("shop/web-canary", "app: web")] {
            assert_eq!(dump.codes("service."), [""; 0]);
        }
    }

    #[test]
    fn an_address_in_a_row_of_endpoints_serves_even_if_its_pod_is_not_ready() {
        let text = "$ kubectl get pods -o wide --show-labels\nNAME READY STATUS RESTARTS AGE IP NODE LABELS\n\
                    web 0/1 Running 0 1h 10.0.0.7 a app=web\n\
                    $ kubectl get svc -o wide\nNAME TYPE CLUSTER-IP EXTERNAL-IP PORT(S) AGE SELECTOR\n\
                    web ClusterIP 10.96.0.7 <none> 80/TCP 1h app=web\n\
                    $ kubectl get endpoints\nNAME ENDPOINTS AGE\nweb 10.0.0.7:80 1h\n";
        let codes = |text: &str| Dump::new().file("ticket.txt", text).codes("service.");
        assert_eq!((codes(text), codes(&text.replace("10.0.0.7:80", "<none>"))), (vec![], vec![super::CODE.id]));
    }

    #[test]
    fn a_described_endpoint_is_not_ready_if_its_pod_is_not() {
        let codes = |ready: &str| {
            let text = format!(
                "$ kubectl -n shop get pods -o wide --show-labels\nNAME    READY   STATUS    RESTARTS   AGE   IP         LABELS\n\
                 web-0   {ready}     Running   0          40m   10.0.0.9   app=web\n$ kubectl -n shop describe service web\n\
                 Name: web\nNamespace: shop\nSelector: app=web\nType: ClusterIP\nPort: http  80/TCP\nTargetPort: 80/TCP\n\
                 Endpoints: 10.0.0.9:80\n"
            );
            crate::testing::Dump::new().file("ticket.txt", &text).codes("service.")
        };
        assert_eq!(codes("0/1"), [super::CODE.id]);
        assert_eq!(codes("1/1"), [""; 0]);
    }
}
