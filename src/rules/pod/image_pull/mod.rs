//! A container's image cannot be pulled.

mod credentials;
#[cfg(test)]
mod tests;

use serde_json::json;

use self::credentials::Credentials;
use super::affected::Affected;
use super::commands::node_title;
use super::{PodRule, last_warning};
use crate::facts::container::{PodContainer, containers_of};
use crate::facts::pulls::{PullError, classify, registry};
use crate::model::{Code, Confidence, Effect, Finding, Fix, Found, Pod, Reason, Severity, Subject};
use crate::rules::checks::recovery;
use crate::wording::shell::kubectl;
use crate::wording::words::brief;

pub const CODE: Code = Code {
    id: "pod.image-pull",
    effect: Effect::PodsFail,
    title: "A container's image cannot be pulled",
    fires: "A container waits with ErrImagePull, ImagePullBackOff or a like reason. The registry's answer tells apart an \
            image that does not exist, denied access, a rate limit, a format that the node cannot run, and a registry \
            that cannot be reached or trusted.",
    quiet: "A pull that failed once and then worked, and one that is still under way.",
    advice: "Correct the tag, give the pod credentials, use a mirror, or open the way from the nodes to the registry, \
             according to the answer. The kubelet retries by itself, at most five minutes apart.",
};

pub const SHARED: Code = Code {
    id: "image.shared-fault",
    effect: Effect::Blocks,
    title: "One registry, credential or image stops several workloads",
    fires: "Two or more workloads fail on the same pull secret, on the same registry that is out of reach, limits its \
            rate or wants a login, or on the same image.",
    quiet: "Different images that are each missing, and a fault that stops one workload.",
    advice: "Renew the credential, or open the way to the registry. The kubelets retry by themselves.",
};

pub(super) const RULE: PodRule = PodRule { applies: |_, pod| failing(pod).is_some(), explain };

fn failing(pod: &Found<Pod>) -> Option<PodContainer<'_>> {
    const REASONS: [&str; 7] = [
        "ImagePullBackOff",
        "ErrImagePull",
        "InvalidImageName",
        "ErrImageNeverPull",
        "ImageInspectError",
        "RegistryUnavailable",
        "SignatureValidationFailed",
    ];
    containers_of(pod).find(|container| container.is_waiting_for(&REASONS))
}

pub fn reason(answer: PullError) -> Option<Reason> {
    use PullError::*;
    match answer {
        BadName | ShortName | NeverPulled | NotFound => Some(Reason::ImageNotFound),
        Denied | MissingOrPrivate | BadSignature => Some(Reason::ImageDenied),
        RateLimit | Throttled => Some(Reason::ImageRateLimit),
        OldFormat | WrongPlatform => Some(Reason::ImageFormat),
        Untrusted | NoSuchHost | Unreachable | ServerError | WebPage => Some(Reason::RegistryUnreachable),
        DiskFull => Some(Reason::DiskFull),
        LostLayer => None,
    }
}

fn explain(affected: &Affected) -> Option<Finding> {
    let container = failing(affected.pod)?;
    let (waiting, declared) = (container.waiting()?, container.spec().map_or("", |container| &container.image));
    // Before 1.32 the status says only that it backs off, and the answer is in an event.
    let own = classify(&format!("{} {}", waiting.reason, waiting.message), declared);
    let failure = |pod: &&Found<Pod>, is_wanted: &dyn Fn(&str) -> bool| {
        last_warning(affected.facts, pod, |event| {
            event.text().starts_with("Failed to pull") && event.text().contains(declared) && is_wanted(event.text())
        })
    };
    let pods = || affected.pods.iter().take(20).filter(|_| own.is_none());
    let telling = pods().find_map(|pod| failure(pod, &|text| classify(text, declared).is_some()));
    let event = telling.or_else(|| pods().find_map(|pod| failure(pod, &|_| true)));
    let said = event.map_or(waiting.message.as_str(), |event| event.text());
    let image = if declared.is_empty() { said.split('"').nth(1).unwrap_or_default() } else { declared };
    let answer = own.or_else(|| classify(said, image));
    let pull = Pull { affected, container, image, host: registry(image), credentials: Credentials::of(affected) };
    let (cause, fixes) = pull.remedy(answer);
    // The runtime wraps the answer in layers that repeat the image's name.
    let shortened = (!said.is_empty()).then(|| brief(&said.replace(&format!(" \"{image}\""), "")));
    let evidence = event.map_or_else(|| container.cite("state.waiting.reason"), |event| event.cite_text());
    let root = answer.and_then(|answer| pull.root(answer, &cause, &fixes));
    let root =
        root.map(|root| root.details("answer", shortened.clone()).cite(evidence).verify(recovery(&affected.subject)));
    let what = if image.is_empty() { "its image".into() } else { format!("image {image}") };
    let finding = affected
        .finding(&CODE, format!("cannot pull {what}: {cause}"))
        .reason(answer.and_then(reason))
        .confidence(if answer == Some(PullError::MissingOrPrivate) {
            Confidence::Likely
        } else {
            Confidence::Confirmed
        })
        .value("image", image)
        .details("answer", shortened)
        .cite(container.cite("state.waiting.reason"))
        .cite_all(own.filter(|_| !waiting.message.is_empty()).map(|_| container.cite("state.waiting.message")))
        .cite_all(container.cite_spec("image"))
        .cite_all(event.map(|event| event.cite_text()))
        .fixes(fixes)
        .shares_cause(root)
        .because_of(
            affected.nodes().into_iter().filter(|_| answer == Some(PullError::DiskFull)),
            &[Effect::NodePressure],
        );
    Some(finding)
}

struct Pull<'r, 'c, 'a> {
    affected: &'r Affected<'c, 'a>,
    container: PodContainer<'a>,
    image: &'r str,
    host: &'r str,
    credentials: Credentials<'a>,
}

impl Pull<'_, '_, '_> {
    fn set_image(&self, text: &str) -> Fix {
        self.affected.edit_container(text.into(), &self.container, json!({"image": "FILL_IN_IMAGE"}))
    }

    fn remedy(&self, answer: Option<PullError>) -> (String, Vec<Fix>) {
        let (affected, host, node) = (self.affected, self.host, node_title(self.affected.pod));
        let rename = |cause: String, text: &str| (cause, vec![self.set_image(text)]);
        let advise = |cause: String, text: String| (cause, vec![Fix::advice(text)]);
        let log_in = || self.credentials.fixes(affected, host);
        let Some(answer) = answer else {
            let read = Fix::run(
                "Read the registry's answer in the pod's events",
                kubectl("describe", &affected.pod.subject()),
            );
            return (
                "the input does not tell why".into(),
                vec![read, self.set_image("If the name is wrong, correct it")],
            );
        };
        // An image that was built on someone's own machine has no registry in its name, so Docker Hub is asked for it.
        let is_local_name = host == "docker.io" && self.credentials.is_anonymous();
        let load = || {
            Fix::advice(
                "If the image was built locally, the nodes do not have it. Push it to a registry, or load it into the cluster \
                 (`kind load docker-image`, `minikube image load`) and set imagePullPolicy to IfNotPresent",
            )
        };
        let reach =
            format!("Check DNS, routes, proxy and firewall from the nodes (not the pods) to {host}, and that it is up");
        match answer {
            PullError::BadName => rename("that is not a valid image name".into(), "Correct the name"),
            PullError::ShortName => rename(
                "the runtime wants the registry in the name".into(),
                "Write the full name, such as docker.io/library/NAME",
            ),
            PullError::NotFound if is_local_name => (
                format!("{host} has no such image or tag"),
                vec![self.set_image("Push that tag, or name one that exists"), load()],
            ),
            PullError::NotFound => {
                rename(format!("{host} has no such image or tag"), "Push that tag, or name one that exists")
            }
            PullError::WrongPlatform => rename(
                "it is not built for the node's platform".into(),
                "Use an image built for the node's architecture",
            ),
            PullError::OldFormat => rename(
                "it has the old Schema 1 format, which containerd 2 refuses".into(),
                "Use a newer tag, or push the image again in the OCI or Schema 2 format",
            ),
            PullError::NeverPulled => {
                let allow = json!({"imagePullPolicy": "IfNotPresent"});
                let advice = "A node does not see the images on your own machine. Load it with minikube image load, \
                              kind load docker-image or ctr -n k8s.io images import. Or push it, and allow the pull";
                let fix = affected.edit_container(advice.into(), &self.container, allow);
                ("it is not on the node, and imagePullPolicy is Never".into(), vec![fix])
            }
            PullError::Denied => (format!("{host} denies access{}", self.credentials.clause()), log_in()),
            PullError::MissingOrPrivate if is_local_name => {
                let private = log_in()
                    .into_iter()
                    .map(|fix| Fix { text: format!("Only if the repository is private: {}", fix.text), ..fix });
                (
                    format!(
                        "the repository does not exist on {host}, or {host} denies access{}",
                        self.credentials.clause()
                    ),
                    [load(), self.set_image("If the name is wrong, correct it")].into_iter().chain(private).collect(),
                )
            }
            PullError::WebPage => advise(
                format!("{host} answers with a web page, as a proxy or a login page does"),
                format!("Check the registry's name, the nodes' proxy, and that /v2/ on {host} leads to the registry"),
            ),
            PullError::MissingOrPrivate => (
                format!(
                    "the repository does not exist on {host}, or {host} denies access{}",
                    self.credentials.clause()
                ),
                [log_in(), vec![self.set_image("Or, if the name is wrong, correct it")]].concat(),
            ),
            PullError::RateLimit => (
                format!("pulls from {host} have hit a rate limit"),
                [log_in(), vec![self.set_image("A login raises the limit. Or pull from a mirror")]].concat(),
            ),
            PullError::Throttled => advise(
                "the kubelet limits how many pulls it starts a second".into(),
                "Wait for the retry. If it recurs, raise the kubelet's registryPullQPS and registryBurst".into(),
            ),
            PullError::DiskFull => {
                advise("the node's disk is full".into(), format!("Free or enlarge the image filesystem of {node}"))
            }
            PullError::LostLayer => advise(
                format!("the image store of {node} has lost one of its layers"),
                format!("Remove the image on {node} with `crictl rmi`, so that it is pulled whole"),
            ),
            PullError::BadSignature => advise(
                "the node's policy does not accept its signature".into(),
                "Sign the image with a key that the nodes' policy trusts, or correct the policy".into(),
            ),
            PullError::Untrusted => advise(
                format!("the node cannot set up TLS with {host}"),
                format!("Give {host} a valid certificate, or add its CA to the container runtime on each node"),
            ),
            PullError::NoSuchHost => (
                format!("{host} cannot be reached, as the node does not find that name"),
                vec![Fix::advice(reach), self.set_image("Or, if the registry's name is wrong, correct it")],
            ),
            PullError::Unreachable => advise(format!("{host} cannot be reached"), reach),
            PullError::ServerError => advise(
                format!("{host} answers with an error of its own"),
                format!("Check the health of {host}, or pull from a mirror. The credentials are not the fault"),
            ),
        }
    }

    /// The thing at fault, for when it stops other workloads too.
    fn root(&self, answer: PullError, cause: &str, fixes: &[Fix]) -> Option<Finding> {
        let (reason, host) = (reason(answer)?, self.host);
        let of_registry = || (Subject::new("Registry", "", host), format!("Images cannot be pulled: {cause}"));
        let ((subject, summary), fix) = match reason {
            _ if matches!(
                answer,
                PullError::Throttled | PullError::DiskFull | PullError::NeverPulled | PullError::BadSignature
            ) =>
            {
                return None;
            }
            Reason::ImageNotFound | Reason::ImageFormat => {
                let subject = Subject::new("Image", "", self.image);
                let summary = format!("{subject} cannot be pulled: {cause}");
                ((subject, summary), Fix::advice(format!("{}, in each workload", fixes.first()?.text)))
            }
            Reason::ImageDenied if answer == PullError::MissingOrPrivate && self.credentials.is_anonymous() => (
                of_registry(),
                Fix::advice(format!(
                    "Check that the images were pushed to {host}. If they were, create a pull secret for it"
                )),
            ),
            Reason::ImageDenied => {
                (self.credentials.blame(self.affected, host).unwrap_or_else(of_registry), fixes.first()?.clone())
            }
            _ => (of_registry(), fixes.first()?.clone()),
        };
        let needs_use =
            self.credentials.is_anonymous() && matches!(reason, Reason::ImageDenied | Reason::ImageRateLimit);
        let root =
            Finding::new(&SHARED, Severity::Info, subject, summary).keyed(reason.as_str()).reason(reason).fix(fix);
        Some(root.fixes(needs_use.then(|| {
            Fix::advice("Then name that Secret in the imagePullSecrets of each workload or its ServiceAccount")
        })))
    }
}
