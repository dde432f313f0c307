//! Blocks that are longer than the window of lines, and pastes past the limit on objects.

use super::{Read, read};
use crate::input::{self, Input, Limits, Options};

const PODS: &str = "$ kubectl -n shop get pods\nNAME        READY   STATUS    RESTARTS   AGE\n";
const WEB: &str = "web         1/1     Running   0          1h\n";
/// The window is refilled twice within so many lines.
const LINES: usize = 20_000;

fn repeated(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

/// Rows with a blank line below each, which make a table long without making the test slow.
fn spaced_rows(count: usize, row: impl Fn(usize) -> String) -> String {
    repeated(count, |at| row(at) + &"\n".repeat(LINES / count))
}

fn healthy(at: usize) -> String {
    format!("app{at:<9}1/1     Running   0          1h\n")
}

fn read_at_most(objects: u64, text: &str) -> Read {
    let inputs = vec![Input::from_bytes("paste.txt", text.as_bytes()).unwrap()];
    let limits = Limits { held_size: objects * 1500, ..Limits::default() };
    Read { dataset: input::load(&inputs, &Options { limits, ..Options::default() }).unwrap(), inputs }
}

#[test]
fn a_long_table_is_one_whole_list() {
    let read = read(&format!("{PODS}{}", spaced_rows(500, healthy)));
    assert_eq!(read.pods.len(), 500);
    assert!(read.coverage.is_complete("Pod", "shop"));
}

#[test]
fn a_long_table_of_usage_keeps_its_columns() {
    let rows = spaced_rows(500, |at| format!("app{at}   5m   10Mi\n"));
    assert_eq!(read(&format!("$ kubectl top pods\nNAME   CPU(cores)   MEMORY(bytes)\n{rows}")).series.len(), 1000);
}

#[test]
fn a_long_log_is_one_log_of_the_container_that_kubectl_named() {
    let lines = repeated(LINES, |at| format!("No resources found {at}\n"));
    let read =
        read(&format!("$ kubectl -n shop logs web\nDefaulted container \"app\" out of: app\nup\n{lines}{PODS}{WEB}"));
    let [log] = &read.logs[..] else { panic!("{:?}", read.logs.len()) };
    assert_eq!((log.source.container.as_str(), log.digest().records), ("app", LINES as u64 + 1));
    assert_eq!(log.tail.lines().last(), Some((LINES as u32 + 3, "No resources found 19999")));
    assert!(log.tail.lines().count() > 1000 && read.pods.len() == 1);
}

#[test]
fn a_long_output_is_one_output() {
    let lines = repeated(LINES, |at| format!("step {at}\n"));
    let read = read(&format!("{PODS}{WEB}$ helm upgrade shop ./chart\n{lines}"));
    let [output] = &read.outputs[..] else { panic!("{:?}", read.outputs.len()) };
    assert_eq!((output.program.as_str(), output.text.first_line, &output.text.body), ("helm", 5, &lines));
}

#[test]
fn a_long_list_in_yaml_is_whole_even_if_only_its_end_has_a_prefix() {
    let item = |at| format!("- apiVersion: v1\n  kind: Pod\n  metadata:\n    name: app{at}\n    uid: u{at}\n");
    let last: String = item(500).lines().map(|line| format!("> {line}\n")).collect();
    let items = spaced_rows(500, item);
    let read =
        read(&format!("$ kubectl -n shop get pods -o yaml\napiVersion: v1\nitems:\n{items}{last}> kind: List\n"));
    assert_eq!(read.pods.len(), 501);
    assert!(read.coverage.is_complete("Pod", "shop"));
}

#[test]
fn a_long_description_is_read_to_its_end() {
    let value = repeated(LINES, |_| "x\n".into());
    let head = "Name:         settings\nNamespace:    shop\nLabels:       <none>\n\nData\n====\n";
    let read = read(&format!("$ kubectl describe configmap settings\n{head}big:\n----\n{value}last:\n----\nend\n"));
    assert_eq!(read.body("ConfigMap", "settings")["data"]["last"].as_str().map(str::trim), Some("end"));
}

#[test]
fn past_half_the_limit_only_rows_with_trouble_and_their_recovery_are_kept() {
    let late = "cart        0/1     Error     3          1h\ndb          0/1     Pending   0          1h\n\
                db          1/1     Running   0          1h\n";
    let read = read_at_most(300, &format!("{PODS}{}{late}", spaced_rows(500, healthy)));
    let readiness = |name| read.pods.iter().find(|pod| pod.name() == name).map(|pod| pod.is_ready());
    assert_eq!(["app0", "app499", "cart", "db"].map(readiness), [Some(true), None, Some(false), Some(true)]);
    assert!(!read.coverage.is_complete("Pod", "shop"));
    assert!(read.gaps.iter().any(|gap| gap.reason.contains("ready pods and Normal events were left out")));
}

#[test]
fn past_the_limit_the_rest_is_left_out_as_damage() {
    let rows = spaced_rows(500, |at| format!("app{at:<9}0/1     Error     3          1h\n"));
    let read = read_at_most(100, &format!("{PODS}{rows}"));
    assert!((100..500).contains(&read.pods.len()) && !read.coverage.is_complete("Pod", "shop"));
    assert!(read.gaps.iter().any(|gap| gap.damage && gap.reason.contains("past the pasted object limit of 100")));
}
