//! One table lists the tools and their arguments. The schemas, the checks and the command lines all come from it.
//!
//! It is also the list of all that a caller can reach. An option that takes a path, or that turns masking off, must
//! never be added to it.

/// A command of `inquest`.
pub struct Tool {
    pub name: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    pub needs: Needs,
    pub parameters: &'static [Parameter],
}

/// What the command takes from the server's own command line.
#[derive(Clone, Copy, PartialEq)]
pub enum Needs {
    Inputs,
    Rules,
    InputsAndRules,
}

/// Unless it is a subject or a word, it is the command's option of the same name, with `-` for `_`.
pub struct Parameter {
    pub name: &'static str,
    pub form: Form,
    pub description: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// Required. It stands before the inputs, where the command never takes it for a path.
    Subject,
    /// It stands after the inputs, where the command would take an existing path for one more input.
    Word {
        is_required: bool,
    },
    Text,
    Texts,
    Choice(&'static [&'static str]),
    Count,
    Switch,
}

const fn parameter(name: &'static str, form: Form, description: &'static str) -> Parameter {
    Parameter { name, form, description }
}

const AT: Parameter = parameter(
    "at",
    Form::Text,
    "Use only what was known at this time, such as 2026-09-04T12:25:00Z. The default is the last snapshot.",
);
const CLUSTER: Parameter = parameter("cluster", Form::Text, "The cluster's name, only when the inputs hold several.");
const FORMAT: Parameter =
    parameter("format", Form::Choice(&["text", "json"]), "The default is text, which is several times shorter.");
const VERBOSE: Parameter = parameter("verbose", Form::Switch, "List everything that the short answer only counts.");
const NAMESPACE: Parameter = parameter("namespace", Form::Text, "Only this namespace.");
const ITS_NAMESPACE: Parameter =
    parameter("namespace", Form::Text, "Its namespace, needed when the name occurs in several.");
const ALL_NAMESPACES: Parameter = parameter("all_namespaces", Form::Switch, "Look in every namespace.");
const SELECTOR: Parameter = parameter("selector", Form::Text, "A label selector, such as app=web,tier in (a,b).");
const SINCE: Parameter = parameter("since", Form::Text, "Nothing before this time, such as 2026-09-04T12:00:00Z.");
const UNTIL: Parameter = parameter("until", Form::Text, "Nothing after this time.");
const OBJECTS: Parameter = parameter("object", Form::Texts, "Only these objects, each as KIND/NAME: svc/checkout.");

pub const INSPECT: Tool = Tool {
    name: "inspect",
    title: "What was collected",
    description: "List the clusters, snapshots, kinds and logs that the inputs hold, and what was denied, left out or \
        damaged. Use it to learn the capture times, and before you conclude that something does not exist.",
    needs: Needs::Inputs,
    parameters: &[VERBOSE, FORMAT],
};

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "analyze",
        title: "Root causes",
        description: "Start here. Rank the root causes in the cluster, the most harmful first, each with its symptoms, \
            its proof as file and line, and a fix. The end gives the verdict, and what could not be checked.",
        needs: Needs::InputsAndRules,
        parameters: &[
            parameter("namespace", Form::Text, "Only the findings that concern this namespace, and their causes."),
            parameter("min_severity", Form::Choice(&["info", "warning", "critical"]), "Leave out milder findings."),
            VERBOSE,
            FORMAT,
            AT,
            CLUSTER,
        ],
    },
    Tool {
        name: "why",
        title: "Why one thing fails",
        description: "Say what is wrong with one Service, workload, pod, node, namespace or host name: the cause, what \
            changed, and the fix. If it is well, say what was checked. Use it when the question names one thing.",
        needs: Needs::InputsAndRules,
        parameters: &[
            parameter(
                "target",
                Form::Subject,
                "svc/NAME, deploy/NAME, pod/NAME, node/NAME, ns/NAME, a name or a host.",
            ),
            ITS_NAMESPACE,
            VERBOSE,
            FORMAT,
            AT,
            CLUSTER,
        ],
    },
    Tool {
        name: "logs",
        title: "Read and search logs",
        description: "Read one pod's collected log, or search the logs of many pods, merged by time. Logs can be long: \
            begin with `patterns`, which shows each kind of line once, and then narrow with `grep` or `tail`.",
        needs: Needs::Inputs,
        parameters: &[
            parameter(
                "pod",
                Form::Word { is_required: false },
                "A pod's name, or a workload such as deploy/search. Leave it out to read many pods.",
            ),
            parameter("namespace", Form::Text, "Only this namespace. The default is all."),
            ALL_NAMESPACES,
            SELECTOR,
            parameter("container", Form::Text, "Only this container."),
            parameter("previous", Form::Switch, "The log of the run before the last restart, which shows a crash."),
            parameter("grep", Form::Text, "Only lines that match this regular expression."),
            parameter("ignore_case", Form::Switch, "Let `grep` match capital and small letters alike."),
            parameter("context", Form::Count, "With `grep`, this many lines before and after each match."),
            parameter("patterns", Form::Switch, "Each kind of line once, with its count, its pods, and if it is new."),
            parameter("tail", Form::Count, "Only this many lines from the end."),
            parameter("since", Form::Text, "Nothing before this time, or this long before the capture: 10m."),
            UNTIL,
            AT,
            CLUSTER,
        ],
    },
    Tool {
        name: "get",
        title: "List or show objects",
        description: "List or show Kubernetes objects as `kubectl get` did at the capture time. Credentials, and most \
            environment values and ConfigMap data, are masked. A kind that was not collected is an error, not an empty list.",
        needs: Needs::Inputs,
        parameters: &[
            parameter("kind", Form::Word { is_required: true }, "Such as pods, svc, deploy,rs, events or all."),
            parameter("name", Form::Word { is_required: false }, "One object's name. Leave it out for a list."),
            parameter("namespace", Form::Text, "The default is `default`, or wherever the named object is."),
            ALL_NAMESPACES,
            SELECTOR,
            parameter("output", Form::Choice(&["wide", "yaml", "json", "name"]), "The default is kubectl's columns."),
            parameter("show_labels", Form::Switch, "Add a column of labels."),
            AT,
            CLUSTER,
        ],
    },
    Tool {
        name: "timeline",
        title: "What happened, in order",
        description: "List changes, rollouts, events, restarts and faults in time order, with who made each change where \
            a record shows it. Use it for when a fault began, and what came before.",
        needs: Needs::InputsAndRules,
        parameters: &[
            NAMESPACE,
            OBJECTS,
            SINCE,
            UNTIL,
            parameter("all", Form::Switch, "Show routine entries too, and fold nothing."),
            parameter("verbose", Form::Switch, "Quote the evidence under each entry."),
            FORMAT,
            AT,
            CLUSTER,
        ],
    },
    Tool {
        name: "diff",
        title: "What changed",
        description: "Show what changed between two snapshots, field by field, and by whom. It needs inputs with two \
            snapshots or an audit log; with one snapshot, use `timeline`. The default is the first against the last.",
        needs: Needs::Inputs,
        parameters: &[
            parameter("from", Form::Text, "Compare from the last snapshot at or before this time."),
            parameter("to", Form::Text, "Compare to the last snapshot at or before this time."),
            NAMESPACE,
            OBJECTS,
            parameter("all", Form::Switch, "Compare events too, and fields that change by themselves."),
            VERBOSE,
            FORMAT,
            CLUSTER,
        ],
    },
    Tool {
        name: "trace",
        title: "Walk one chain",
        description: "Walk a Service's path to its pods, a workload's dependencies, or a GKE node pool's upgrade, link by \
            link, healthy or not. Use it to see where a chain breaks, or to rule it out.",
        needs: Needs::InputsAndRules,
        parameters: &[
            parameter("object", Form::Word { is_required: true }, "svc/NAME, deploy/NAME, pod/NAME or nodepool/NAME."),
            ITS_NAMESPACE,
            VERBOSE,
            FORMAT,
            AT,
            CLUSTER,
        ],
    },
    Tool {
        name: "explain",
        title: "Look up a code or a message",
        description: "Look up a finding's code or reason, or an error message, in the built-in manual of known failures: \
            what it means, and what to do. It does not read the cluster.",
        needs: Needs::Rules,
        parameters: &[parameter("query", Form::Subject, "A code such as pod.oom-killed, a reason, or a message.")],
    },
    INSPECT,
];
