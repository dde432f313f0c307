//! An Ingress names a TLS Secret that does not exist.

use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;

use crate::facts::ingress::{ControllerPod, log_lines};
use crate::mask::pattern;
use crate::model::*;
use crate::wording::shell::{self, kubectl, kubectl_in, sh};

pub const CODE: Code = Code {
    id: "route.tls-secret",
    effect: Effect::NoRoute,
    title: "An Ingress names a TLS Secret that does not exist",
    fires: "The controller's last word on the Secret, in an event or in its log, is that it is missing; or the input \
            lists the namespace's Secrets, and it is not among them.",
    quiet: "A Secret that was loaded later, or whose Certificate is ready. The collector never reads Secrets, so without \
            the controller's word nothing is claimed.",
    advice: "Create the Secret in the Ingress's own namespace. Until then clients get a default certificate, or none.",
};

/// ingress-nginx: internal/ingress/controller/store/local_secret.go. GKE: pkg/translator/translator.go in ingress-gce.
static MISSING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("not found|does not exist|no object matching").expect("valid"));

pub fn check(cluster: &Cluster, ingresses: &[&Found<Other>], controllers: &[ControllerPod]) -> Vec<Finding> {
    let last_lines = last_log_lines(cluster, controllers);
    let of_ingress = |ingress: &&Found<Other>| {
        let entries = ingress.body["spec"]["tls"].as_array()?.iter().enumerate();
        entries.filter_map(|(index, entry)| Some((index, entry["secretName"].as_str()?))).find_map(|(index, name)| {
            let namespace = ingress.namespace();
            let is_issued =
                |it: &Found<Other>| condition(it.conditions(), "Ready").is_some_and(|(_, ready)| ready.is_true());
            let exists = cluster.other("Secret", namespace, name).is_some()
                || cluster.other("Certificate", namespace, name).is_some_and(is_issued);
            let tells =
                |text: &str| text.to_lowercase().contains("secret") && text.contains(name) && MISSING.is_match(text);
            let event = cluster.events_of(ingress).into_iter().rfind(|it| it.is_warning() && tells(it.text()));
            let event = event.filter(|event| cluster.age(event.last_seen()).is_none_or(|age| age < RECENT));
            let logged = last_lines.get(format!("{namespace}/{name}").as_str()).cloned().flatten();
            let proof = event.map(|event| event.cite_text()).or(logged);
            let is_missing = !exists && (proof.is_some() || cluster.coverage.is_complete("Secret", namespace));
            is_missing.then(|| explain(ingress, index, name).cite_all(proof))
        })
    };
    ingresses.iter().filter_map(of_ingress).collect()
}

/// For each `NAMESPACE/NAME` in lines about Secrets, the last such line if it says that the Secret is missing.
fn last_log_lines<'a>(cluster: &Cluster<'a>, controllers: &[ControllerPod]) -> HashMap<&'a str, Option<Evidence>> {
    let key_pattern = pattern!(r"[a-z0-9-]+/[a-z0-9.-]*[a-z0-9]");
    let mut last = HashMap::default();
    for (line, cited) in log_lines(cluster, controllers, &["ecret", "ertificate"]) {
        let proof = MISSING.is_match(line).then_some(cited);
        last.extend(key_pattern.find_iter(line).map(|key| (key.as_str(), proof.clone())));
    }
    last
}

fn explain(ingress: &Found<Other>, index: usize, name: &str) -> Finding {
    let (subject, namespace) = (ingress.subject(), ingress.namespace());
    let secret = Subject::new("Secret", namespace, name);
    let certificate = Subject::new("Certificate", namespace, name);
    let is_issued_for_it = ingress.metadata.annotations.iter().any(|(key, _)| key.starts_with("cert-manager.io/"));
    let fix = match is_issued_for_it {
        true => {
            Fix::run("cert-manager is to issue it; see what holds its Certificate", kubectl("describe", &certificate))
        }
        false => Fix::run(
            "Create the Secret in this namespace; one in another namespace does not count",
            kubectl_in(namespace)
                + &sh!(
                    " create secret tls {} --cert=FILL_IN_CERT_FILE --key=FILL_IN_KEY_FILE",
                    shell::name(name, "FILL_IN_NAME")
                ),
        ),
    };
    let finding = |subject: &Subject, predicate: &str| {
        Finding::new(&CODE, Severity::Warning, subject.clone(), format!("{subject} {predicate}"))
            .reason(Reason::TlsSecret)
            .cite(ingress.cite(format!("spec.tls[{index}].secretName")))
            .because_of([certificate.clone()], &[Effect::Unwell])
            .fix(fix.clone())
            .verify(kubectl("get", &secret))
    };
    finding(&subject, &format!("cannot serve its certificate: {secret} does not exist"))
        .related([secret.clone()])
        .shares_cause(finding(&secret, "does not exist, and Ingresses need it for TLS"))
}

#[cfg(test)]
mod tests {
    use crate::model::Reason;
    use crate::testing::{Dump, assert_cites};

    const MISSING: &str = "W0904 11:58:00.1 7 controller.go:1] Error getting SSL certificate \"shop/web-tls\": local SSL \
                           certificate shop/web-tls was not found. Using default certificate\n";

    fn site() -> Dump {
        let ingress = "{spec: {tls: [{secretName: web-tls}]}, status: {loadBalancer: {ingress: [{ip: 203.0.113.9}]}}}";
        let proxy = "{spec: {containers: [{name: c, image: ingress-nginx/controller}]}, status: {conditions: [{type: Ready, status: 'True'}]}}";
        Dump::new().with("Ingress", "shop/web", ingress).with("Pod", "edge/proxy", proxy)
    }

    #[test]
    fn the_controllers_log_or_event_proves_it() {
        let finding = site().file("logs/edge/proxy/c.log", MISSING).finding("route.tls-secret");
        assert_eq!(finding.reason, Some(Reason::TlsSecret));
        assert_cites(&finding, "was not found");
        let told =
            site().warning("Ingress", "shop/web", "Sync", "Error syncing to GCP: secret \"web-tls\" does not exist");
        assert_eq!(told.codes("route."), ["route.tls-secret"]);
    }

    #[test]
    fn a_secret_that_was_loaded_since_or_that_nothing_speaks_of_stays_quiet() {
        let log = format!(
            "{MISSING}I0904 11:59:00.1 7 backend_ssl.go:1] \"Adding secret to local store\" name=\"shop/web-tls\"\n"
        );
        assert_eq!(site().file("logs/edge/proxy/c.log", &log).codes("route."), [""; 0]);
        assert_eq!(site().codes("route."), [""; 0]);
    }
}
