//! An operation failed or still runs, a resource is in a bad state, or machines do not start. These findings tell what
//! is seen, and `causes.rs` tells why.

use itertools::Itertools;

use super::commands::Commands;
use super::links;
use super::scene::CloudScene;
use crate::facts::gke::sources::version_of;
use crate::facts::managed::{CloudTrouble, Standing, TroubleKind};
use crate::model::cloud::CloudError;
use crate::model::cloud::managed::{Health, ManagedOperation, ManagedResource, Provider, ResourceKind};
use crate::model::{Code, Confidence, Effect, Finding, Fix, Severity, clock};
use crate::wording::words::{brief, count, some};

/// An operation that has run for this many seconds is probably stuck.
const OVERDUE: i64 = 6 * 3600;
const MOST_ERRORS: usize = 4;
const LONGEST_QUOTE: usize = 900;

pub const FAILED: Code = Code {
    id: "cloud.operation-failed",
    effect: Effect::Upgrade,
    title: "An operation on an EKS or AKS resource failed",
    fires: "An upgrade, update, scaling, creation or deletion of a cluster, pool or add-on failed or was refused, as the \
            cloud's records or a saved error show. A known error code gives its cause a finding of its own.",
    quiet: "A failure that a later operation or the resource's present state got past is over. After three days it is \
            a note, unless the resource is still in a failed state.",
    advice: "Remove the cause, and run the operation again.",
};

pub const UNHEALTHY: Code = Code {
    id: "cloud.resource-unhealthy",
    effect: Effect::Upgrade,
    title: "EKS or AKS reports a cluster, a pool or an add-on as not well",
    fires: "Its state is failed, degraded, cancelled or stopped, or it has health issues.",
    quiet: "A resource that is being created or changed. A pool that was stopped is a note.",
    advice: "Remove the cause that its issues or the activity log name.",
};

pub const LAUNCH_FAILING: Code = Code {
    id: "cloud.launch-failing",
    effect: Effect::Upgrade,
    title: "The machines of a pool do not start",
    fires: "The last launches of an Auto Scaling group or a scale set failed, within a day, or within an hour if the pool \
            says that it is well.",
    quiet: "Failures after which a launch worked.",
    advice: "Remove the cause that the activity names. An Auto Scaling group tries again by itself.",
};

pub const RUNNING: Code = Code {
    id: "cloud.operation-running",
    effect: Effect::UpgradeStage,
    title: "An operation on an EKS or AKS resource is under way",
    fires: "It is a note that explains cordoned nodes. It is a warning when a budget or a failing launch holds it up, or \
            after six hours.",
    quiet: "An operation that has ended.",
    advice: "Wait for it, or remove what holds it up.",
};

pub fn finding<'a>(scene: &CloudScene<'_, 'a>, trouble: &CloudTrouble<'a>) -> Finding {
    let (code, severity, predicate) = match (trouble.kind, trouble.operation, trouble.resource) {
        (TroubleKind::Failed, Some(operation), _) => (&FAILED, severity_of_failure(trouble), failed(operation)),
        (TroubleKind::Unhealthy, _, Some(resource)) => {
            (&UNHEALTHY, severity_of_state(trouble, resource), unhealthy(resource))
        }
        (TroubleKind::LaunchFailing, ..) => (&LAUNCH_FAILING, Severity::Warning, "cannot start new nodes".into()),
        _ => running(scene, trouble),
    };
    let (subject, commands) = (trouble.target.subject(), Commands::new(scene, trouble, &trouble.errors));
    let why = match trouble.errors.first() {
        Some(error) if error.code.is_empty() => format!(": {}", brief(&error.message)),
        Some(_) => format!(": {}", some(trouble.errors.iter().map(|it| &it.code).filter(|it| !it.is_empty()).unique())),
        None => String::new(),
    };
    let errors = || trouble.errors.iter().take(MOST_ERRORS);
    let operation = trouble.operation;
    let state = trouble.resource.filter(|it| it.health != Health::Well || trouble.kind == TroubleKind::Failed);
    let proof = (errors().map(|error| &error.evidence))
        .chain(operation.iter().flat_map(|it| it.end_evidence.iter().take(1).chain(&it.start_evidence)))
        .chain(state.map(|it| &it.evidence));
    let finding = Finding::new(code, severity, subject.clone(), format!("{subject} {predicate}{why}"))
        .over_if(trouble.standing == Standing::Cured)
        .since(operation.and_then(|it| if trouble.kind == TroubleKind::Running { it.start } else { it.time() }))
        .value("operation", operation.map(|it| &it.id).filter(|it| !it.is_empty()))
        .value("to_version", operation.map(|it| &it.version).filter(|it| !it.is_empty()))
        .value(
            "error_codes",
            trouble.errors.iter().map(|it| &it.code).filter(|it| !it.is_empty()).unique().collect_vec(),
        )
        .details("said", errors().map(|error| quote(error)))
        .details("operation", operation.and_then(describe))
        .details("state", state.map(describe_state))
        .details("nodes", versions_of_nodes(scene, trouble))
        .details("unknown", unknown(trouble))
        .cite_all(proof.unique().cloned())
        .fixes(first_step(trouble, &commands))
        .fixes(commands.retry())
        .verify(commands.show());
    let is_guess = trouble.kind == TroubleKind::Running && severity > Severity::Info;
    let finding = finding.confidence(if is_guess { Confidence::Possible } else { Confidence::Confirmed });
    scene.place(links::of_symptom(scene, trouble, finding), trouble.target)
}

/// Makes a trouble the symptom of a root, whose fix then stands for its own.
pub fn put_under(symptom: &mut Finding, trouble: &CloudTrouble, root: &str) {
    if symptom.caused_by.is_empty() {
        symptom.details.retain(|detail| detail.text != NO_ERROR);
        symptom.fix = vec![Fix::advice("Follow the fix of the finding that causes it")];
        if trouble.kind == TroubleKind::Running {
            (symptom.severity, symptom.confidence) = (Severity::Warning, Confidence::Likely);
            symptom.summary.push_str(", and is held up");
        }
    }
    symptom.caused_by.push(root.into());
}

fn severity_of_failure(trouble: &CloudTrouble) -> Severity {
    match trouble.standing {
        Standing::Fresh => Severity::Critical,
        Standing::Lingering | Standing::Cured => Severity::Warning,
        Standing::Old => Severity::Info,
    }
}

fn severity_of_state(trouble: &CloudTrouble, resource: &ManagedResource) -> Severity {
    match resource.health {
        Health::Failed if trouble.standing == Standing::Fresh => Severity::Critical,
        Health::Stopped if resource.target.kind == ResourceKind::Pool => Severity::Info,
        _ => Severity::Warning,
    }
}

fn failed(operation: &ManagedOperation) -> String {
    format!("{} its {}", if operation.is_refused { "was refused" } else { "failed" }, operation.noun())
}

fn unhealthy(resource: &ManagedResource) -> String {
    match resource.state.as_str() {
        "CREATE_FAILED" => "could not be created (CREATE_FAILED)".into(),
        "DELETE_FAILED" => "could not be deleted (DELETE_FAILED)".into(),
        "" | "ACTIVE" => format!("has {}", count(resource.issues.len(), "health issue")),
        state => format!("is in state {state}"),
    }
}

fn running(scene: &CloudScene, trouble: &CloudTrouble) -> (&'static Code, Severity, String) {
    let Some(operation) = trouble.operation else {
        return (&RUNNING, Severity::Info, format!("is in state {}", trouble.resource.map_or("", |it| &it.state)));
    };
    match scene.cluster.age(operation.start).filter(|age| *age >= OVERDUE) {
        Some(age) => {
            (&RUNNING, Severity::Warning, format!("has been in its {} for {}", operation.noun(), clock::duration(age)))
        }
        None => (&RUNNING, Severity::Info, format!("is in its {}", operation.noun())),
    }
}

/// An error whole, since its figures and names often stand in the middle.
pub fn quote(error: &CloudError) -> String {
    let said = error.said().split_whitespace().join(" ");
    if said.len() <= LONGEST_QUOTE { said } else { brief(&said) }
}

/// None for saved output, which tells nothing more.
pub fn describe(operation: &ManagedOperation) -> Option<String> {
    let parts = [
        operation
            .start
            .map(|start| format!("{} {}", if operation.is_refused { "asked" } else { "started" }, clock::long(start))),
        operation.by.as_ref().map(|by| format!("by {by}")),
        operation
            .end
            .filter(|_| !operation.is_refused || operation.start.is_none())
            .map(|end| format!("ended {}", clock::long(end))),
        Some(format!("id {}", operation.id)).filter(|_| !operation.id.is_empty()),
    ];
    let parts = parts.into_iter().flatten().join(", ");
    (!parts.is_empty()).then(|| format!("{}: {parts}", operation.noun()))
}

fn describe_state(resource: &ManagedResource) -> String {
    let (version, wanted) = (&resource.settings.version, &resource.settings.wanted_version);
    let parts = [
        Some(resource.state.clone()),
        (!version.is_empty()).then(|| format!("on {version}")),
        (!version.starts_with(wanted.as_str())).then(|| format!("set to {wanted}")),
    ];
    parts.into_iter().flatten().filter(|part| !part.is_empty()).join(", ")
}

/// `2 on 1.33.5, 1 on 1.34.1; cordoned: a`
fn versions_of_nodes(scene: &CloudScene, trouble: &CloudTrouble) -> Option<String> {
    let nodes = Some(scene.nodes_of(trouble.target)).filter(|it| !it.is_empty() && trouble.standing < Standing::Old)?;
    let versions = nodes.iter().map(|node| version_of(node)).filter(|it| !it.is_empty()).counts();
    let versions = versions.into_iter().sorted().map(|(version, count)| format!("{count} on {version}")).join(", ");
    let cordoned = nodes.iter().filter(|node| node.spec.unschedulable).map(|node| node.name()).collect_vec();
    let cordoned = (!cordoned.is_empty()).then(|| format!("cordoned: {}", some(cordoned)));
    Some([versions].into_iter().chain(cordoned).filter(|it| !it.is_empty()).join("; "))
}

const NO_ERROR: &str = "Why: its records hold no error.";

fn lacks_error(trouble: &CloudTrouble) -> bool {
    let is_stopped = trouble.resource.is_some_and(|it| it.health == Health::Stopped);
    trouble.errors.is_empty() && trouble.kind != TroubleKind::Running && !is_stopped
}

fn unknown(trouble: &CloudTrouble) -> Vec<String> {
    let source = if trouble.target.provider == Provider::Eks { "CloudTrail" } else { "the activity log" };
    let is_anonymous = trouble.kind == TroubleKind::Failed
        && trouble.operation.is_some_and(|it| it.by.is_none() && it.time().is_some());
    let gaps = [
        lacks_error(trouble).then(|| NO_ERROR.into()),
        trouble.target.name().is_empty().then(|| "Its name: the input does not tell.".into()),
        (is_anonymous && trouble.standing < Standing::Old).then(|| format!("Who started it: {source} would tell.")),
    ];
    gaps.into_iter().flatten().collect()
}

fn first_step(trouble: &CloudTrouble, commands: &Commands) -> Option<Fix> {
    match trouble.resource.map(|it| it.health) {
        Some(Health::Stopped) if trouble.kind == TroubleKind::Unhealthy => {
            Some(Fix::run("If it is meant to run, start it", commands.start()))
        }
        _ if trouble.kind == TroubleKind::Running => Some(Fix::run("See how far it has come", commands.history())),
        _ if lacks_error(trouble) => Some(Fix::run("Find the error, and remove its cause", commands.history())),
        _ => Some(Fix::advice(format!(
            "Remove the cause that {} names. If its message names none, send it to the cloud's support",
            trouble.target.provider.as_str()
        ))),
    }
}
