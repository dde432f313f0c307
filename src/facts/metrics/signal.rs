//! Makes a signal from a series: its samples in a standard unit, with what they measure and whose they are.

use super::measure::{self, Conversion, Meaning, Measure, SeriesRole};
use super::owner::Owners;
use super::samples;
use super::shift::Shift;
use crate::model::series::{LEGEND, Sample, Series, label};
use crate::model::{Found, Pod, Str, Subject};

#[derive(Clone)]
pub struct Signal<'a> {
    /// The series that it is made from, or the one that tells the most if there are several.
    pub series: &'a Series,
    pub measure: Measure,
    pub owner: Subject,
    /// Set where it measures the calls from one workload to its owner.
    pub caller: Option<Subject>,
    /// Set where it measures its owner's calls to another workload, and the delay lies on its owner's side.
    pub callee: Option<Subject>,
    /// The name of the one pod that it covers, and that pod if the input has it.
    pub pod_name: Option<&'a str>,
    pub pod: Option<&'a Found<Pod>>,
    /// The node of that pod.
    pub node: Option<&'a str>,
    pub quantile: Option<Str>,
    /// It was measured by the one who calls, so it has the time on the network in it.
    pub is_of_client: bool,
    /// In the unit of its measure, or as a share.
    pub samples: Vec<Sample>,
    /// The limit or the capacity, where another series gives it.
    pub size: Option<f64>,
    pub shift: Option<Shift>,
    /// How it was worked out, where its values are not those of its series.
    pub method: Option<Method>,
    pub is_of_counter: bool,
    pub(super) part: SeriesRole,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Method {
    Rate,
    /// What is left of a share.
    Rest,
    /// A histogram's sum over its count.
    Mean,
    Buckets,
    ShareOfPeriods,
    Total,
    ShareFailed,
    MeanOfCores,
    SizeLessFree,
    MeanOfPods,
}

/// Why a series could not be used.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum WhyUnused {
    UnknownMeasure,
    UnknownOwner,
    TooShort,
    /// A histogram's `_sum` without its `_count`, or free space without a size.
    LacksOtherPart,
}

impl<'a> Signal<'a> {
    /// None for a series that no rule needs.
    pub(super) fn new(series: &'a Series, owners: &Owners<'_, 'a>) -> Result<Option<Self>, WhyUnused> {
        let labels = &series.labels;
        let (named, legend) = label(labels, &[LEGEND]).map(|legend| owners.in_legend(legend)).unwrap_or_default();
        let reading = match measure::meaning(series, &legend, named.as_ref().is_some_and(|it| it.owner.kind == "Node"))
        {
            Meaning::Read(reading) => reading,
            Meaning::Unknown => return Err(WhyUnused::UnknownMeasure),
            Meaning::Unused => return Ok(None),
        };
        let mut pod_name = named.as_ref().map_or_else(|| owners.pod_name(labels), |it| it.pod.map(|pod| pod.name()));
        let placed = named.map(|it| (it.owner, None)).or_else(|| place(series, &reading, owners));
        let (owner, caller) = placed.ok_or(WhyUnused::UnknownOwner)?;
        // The pod in such a series' labels is the one that measured: an exporter, an ingress controller or the caller.
        if matches!(&*owner.kind, "Node" | "Host" | "PersistentVolumeClaim")
            || caller.is_some() && reading.is_of_client
            || labels["ingress"].is_string()
        {
            pod_name = None;
        }
        let (samples, method, is_of_counter) = values(series, &reading);
        let pod = pod_name.and_then(|name| owners.facts.pod(owner.namespace(), name));
        Ok(Some(Self {
            series,
            measure: reading.measure,
            node: pod_name.and_then(|name| owners.node_of_pod(owner.namespace(), name, labels)),
            owner,
            caller,
            callee: None,
            pod_name,
            pod,
            quantile: reading.quantile,
            is_of_client: reading.is_of_client,
            samples,
            size: None,
            shift: None,
            method,
            is_of_counter,
            part: if reading.part == SeriesRole::OtherShare { SeriesRole::Share } else { reading.part },
        }))
    }

    pub fn is_share(&self) -> bool {
        self.part == SeriesRole::Share
    }

    /// The pod that it is about. A mean of pods has that of the newest, for its limits, and is about none.
    pub fn single_pod(&self) -> Option<&'a str> {
        self.pod_name.filter(|_| self.method != Some(Method::MeanOfPods))
    }

    pub fn container(&self) -> Option<&'a str> {
        label(&self.series.labels, &["exported_container", "container", "k8s_container_name", "container_name"])
    }

    /// Which of a node's file systems it is about.
    pub fn mount(&self) -> Option<&'a str> {
        label(&self.series.labels, &["mountpoint"])
    }

    /// The same signal with other samples.
    pub(super) fn with(&self, samples: Vec<Sample>, method: Method) -> Self {
        Self { samples, method: Some(method), ..self.clone() }
    }

    /// Without the pod that its series happens to be of.
    pub(super) fn of_all_pods(self) -> Self {
        Self { pod_name: None, pod: None, node: None, ..self }
    }

    /// A smaller rise than this is noise, however many times the earlier level it is.
    pub(super) fn least_rise(&self) -> Option<f64> {
        Some(match self.measure {
            Measure::Latency | Measure::ErrorShare => 0.02,
            Measure::Cpu if self.is_share() => 0.3,
            Measure::Cpu => 0.05,
            Measure::Throttling if self.is_share() => 0.2,
            Measure::Throttling | Measure::Errors => 0.1,
            Measure::Retransmissions | Measure::Drops => 2.0,
            Measure::Requests => 1.0,
            Measure::Memory | Measure::Disk | Measure::Inodes => return None,
        })
    }
}

fn place(series: &Series, reading: &Conversion, owners: &Owners) -> Option<(Subject, Option<Subject>)> {
    let labels = &series.labels;
    let node = || owners.node(series).map(|node| (node, None));
    match reading.measure {
        Measure::Disk | Measure::Inodes if !reading.is_of_node => owners.claim(labels).map(|claim| (claim, None)),
        Measure::Latency | Measure::Requests | Measure::Errors | Measure::ErrorShare => {
            owners.outgoing_call(labels).filter(|_| reading.is_of_client).or_else(|| owners.workload(labels))
        }
        _ if reading.is_of_node => node(),
        Measure::Retransmissions | Measure::Drops => owners.workload(labels).or_else(node),
        _ => owners.workload(labels),
    }
}

/// Its samples in the unit of the measure, how they were worked out, and whether it is a counter.
fn values(series: &Series, reading: &Conversion) -> (Vec<Sample>, Option<Method>, bool) {
    let mut values = series.samples();
    // One sample of a counter has no rate, but its share of another counter tells something.
    let is_lone_share = values.len() == 1 && matches!(reading.part, SeriesRole::HeldPeriods | SeriesRole::Periods);
    let is_counter =
        reading.is_named_as_counter && !is_lone_share && samples::counts_up(&values, series.name().is_some());
    if is_counter {
        values = samples::rate(&values);
    }
    let is_share = matches!(reading.part, SeriesRole::Share | SeriesRole::OtherShare);
    // A share that goes far past one is a percentage, whatever its name says.
    let is_percentage = is_share && !is_counter && values.iter().any(|it| it.value > 2.0);
    let scale = if is_percentage {
        0.01
    } else if reading.part == SeriesRole::Bucket {
        1.0
    } else {
        reading.scale
    };
    for Sample { value, .. } in &mut values {
        *value = if reading.part == SeriesRole::OtherShare { (1.0 - *value * scale).max(0.0) } else { *value * scale };
    }
    let method = match reading.part {
        SeriesRole::OtherShare => Some(Method::Rest),
        _ => is_counter.then_some(Method::Rate),
    };
    (values, method, is_counter)
}

/// The upper bound of a histogram's bucket, in seconds.
pub(super) fn bound(series: &Series) -> Option<f64> {
    let Meaning::Read(reading) = measure::meaning(series, "", false) else { return None };
    Some(label(&series.labels, &["le"])?.parse::<f64>().ok()? * reading.scale)
}
