//! This finds the commands, errors, documents and tables of `aws`, `az` and Terraform in saved terminal output and in
//! tickets.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use serde_json::{Map, Value};

use super::command::{CloudCommand, asked_of, eks_call};
use super::field::{CloudField, SavedLine};
use super::{aks, eks};
use crate::input::{Limits, yaml};
use crate::mask::pattern;
use crate::model::cloud::managed::*;
use crate::model::cloud::{CloudError, CloudPath};
use crate::model::{FileId, Text};

/// No command or error takes more lines.
const LONGEST: usize = 40;
/// How many lines are held at a time. Of a document that this cuts, the whole parts are still read.
const STRETCH: usize = 50_000;

/// Reads the texts of one file. Gives the line of each command, with None for one of another program.
pub fn read(texts: &[Arc<Text>], found: &mut Managed) -> Vec<(u32, Option<CloudCommand>)> {
    let sign = pattern!(
        r"(?i-u)\b(?:aws|az|eks|aks)\b|node ?group|agent ?pool|managedClusters|resourceIds|AutoScalingGroupName|provisioningState|insightStatus|addonName|AddonUpdate|VersionUpdate"
    );
    if !texts.iter().any(|text| sign.is_match(&text.body)) {
        return Vec::new();
    }
    let mut commands = Vec::new();
    stretches(texts).for_each(|lines| read_lines(&lines, texts[0].file, &mut commands, found));
    commands
}

fn read_lines(lines: &[SavedLine], file: FileId, commands: &mut Vec<(u32, Option<CloudCommand>)>, found: &mut Managed) {
    let (joined, mut at) = (Joined::new(lines), 0);
    while at < lines.len() {
        let (rest, before) = (&lines[at..], found.count());
        let asked = commands.last().and_then(|(_, command)| command.as_ref());
        let length = joined
            .json(at)
            .or_else(|| yaml(rest, asked))
            .map(|(value, length)| {
                document(&CloudField::of_lines(&rest[..length], &value), asked, found);
                length
            })
            .or_else(|| az_table(rest, asked, found))
            .or_else(|| aws_error(rest, asked, found))
            .or_else(|| az_error(rest, asked, found))
            .or_else(|| terraform_error(rest, found));
        if let Some(length) = length.filter(|_| found.count() > before) {
            found.lines.push(span(&rest[..length], file));
        }
        if length.is_none() {
            let typed = rest.iter().take(LONGEST).take_while_inclusive(|line| line.text.ends_with('\\'));
            let command = CloudCommand::parse(&typed.map(|line| &line.text).join(" "));
            if command.is_some() || rest[0].text.trim_start().starts_with("$ ") {
                commands.push((rest[0].number, command));
            }
        }
        at += length.unwrap_or(1);
    }
}

/// Reads a document of either cloud, which `asked` printed.
pub fn document(document: &CloudField, asked: Option<&CloudCommand>, found: &mut Managed) {
    eks::read(document, asked, found);
    aks::read(document, asked, found);
}

/// Reads only az's errors, as those of a command that was not saved.
pub fn read_az_errors(texts: &[Arc<Text>], assumed: &CloudCommand, found: &mut Managed) {
    for lines in stretches(texts) {
        let mut at = 0;
        while at < lines.len() {
            let length = az_error(&lines[at..], Some(assumed), found);
            found.lines.extend(length.map(|length| span(&lines[at..at + length], texts[0].file)));
            at += length.unwrap_or(1);
        }
    }
}

/// The lines that are not blank.
fn stretches(texts: &[Arc<Text>]) -> impl Iterator<Item = Vec<SavedLine<'_>>> {
    let lines = texts.iter().flat_map(|text| SavedLine::all(text)).filter(|line| !line.text.is_empty());
    lines.batching(|lines| Some(lines.take(STRETCH).collect_vec()).filter(|stretch| !stretch.is_empty()))
}

fn span(lines: &[SavedLine], file: FileId) -> (FileId, Range<u32>) {
    (file, lines[0].number..lines[lines.len() - 1].number.saturating_add(1))
}

/// The lines as one text, so that JSON can be read from any of them on.
struct Joined {
    text: String,
    starts: Vec<usize>,
}

impl Joined {
    fn new(lines: &[SavedLine]) -> Self {
        let mut joined = Self { text: String::new(), starts: Vec::new() };
        for line in lines {
            joined.starts.push(joined.text.len());
            joined.text.extend([&line.text, "\n"]);
        }
        joined
    }

    /// The JSON that opens on a line, and how many lines it takes. In a cut document this finds the whole parts.
    fn json(&self, line: usize) -> Option<(Value, usize)> {
        let opening = pattern!(r#"(?-u)\A[ \t]*(?:"\w+": *)?[\[{]"#).find(&self.text[self.starts[line]..])?;
        let start = self.starts[line] + opening.end() - 1;
        let mut values = serde_json::Deserializer::from_str(&self.text[start..]).into_iter::<Value>();
        let value = values.next()?.ok()?;
        Some((value, self.starts.partition_point(|at| *at < start + values.byte_offset()) - line))
    }
}

fn yaml(lines: &[SavedLine], asked: Option<&CloudCommand>) -> Option<(Value, usize)> {
    let is_field = |line: &SavedLine| pattern!(r"(?-u)^ *(?:- )?[a-z]\w*:(?: |$)").is_match(&line.text);
    let envelope = pattern!(r"(?-u)^ *(?:update|nodegroup|addon|cluster|fargateProfile|insights?|Activities|Events):$");
    let is_of_az = asked_of(asked, Provider::Aks).is_some() && lines.len() > 1 && is_field(&lines[0]);
    if !is_of_az && !envelope.is_match(&lines[0].text) {
        return None;
    }
    let margin = lines[0].indent();
    let is_inside = |line: &&SavedLine| {
        let goes_on = line.text.trim_start().starts_with("- ") || is_of_az && is_field(line);
        line.indent() > margin || line.indent() == margin && goes_on
    };
    let length = 1 + lines[1..].iter().take_while(is_inside).count();
    let text = lines[..length].iter().map(|line| line.text.get(margin..).unwrap_or_default()).join("\n");
    // What does not parse is passed over whole, or each of its lines would be tried again.
    (length > 1).then(|| (yaml::to_value(&text, &Limits::default()).unwrap_or_default(), length))
}

/// What `az aks show`, `list` and `nodepool list` print with `-o table`. The dashes give the columns.
fn az_table(lines: &[SavedLine], asked: Option<&CloudCommand>, found: &mut Managed) -> Option<usize> {
    let [header, dashes, rows @ ..] = lines else { return None };
    if !header.text.contains("ProvisioningState") || !dashes.text.trim_start().starts_with("--") {
        return None;
    }
    let columns = pattern!("-+").find_iter(&dashes.text).map(|column| column.range()).collect_vec();
    let cell = |line: &'_ SavedLine, index: usize| {
        let end = columns.get(index + 1).map_or(usize::MAX, |next| next.start).min(line.text.len());
        line.text.get(columns[index].start..end).unwrap_or_default().trim().to_string()
    };
    let keys = (0..columns.len()).map(|index| {
        let mut key = cell(header, index);
        key.get_mut(..1).into_iter().for_each(str::make_ascii_lowercase);
        key
    });
    let keys = keys.collect_vec();
    let cells = |row| keys.iter().enumerate().map(|(index, key)| (key.clone(), cell(row, index).into())).collect();
    let is_row = |row: &Map<String, Value>| {
        let state = row.get("provisioningState").and_then(Value::as_str).unwrap_or_default();
        pattern!("^[A-Z][A-Za-z]+$").is_match(state)
            && !row.values().any(|it| it.as_str().is_some_and(|it| it.contains(' ')))
    };
    let rows = rows.iter().map(|row| (row, cells(row))).take_while(|(_, cells)| is_row(cells)).collect_vec();
    let length = rows.len() + 2;
    for (row, cells) in rows {
        aks::read(&CloudField::of_lines(std::slice::from_ref(row), &cells.into()), asked, found);
    }
    Some(length)
}

fn aws_error(lines: &[SavedLine], asked: Option<&CloudCommand>, found: &mut Managed) -> Option<usize> {
    let error =
        pattern!(r"^\s*(?:aws: \[ERROR\]: )?An error occurred \((\w+)\) when calling the (\w+) operation[^:]*: (.*)");
    let [code, call, message] = error.captures(&lines[0].text)?.extract().1;
    let (kind, action) = eks_call(call);
    let asked = asked.filter(|asked| asked.target.provider == Provider::Eks && asked.target.kind == kind);
    // Other services have a CreateCluster too.
    let is_of_eks = asked.is_some()
        || kind != ResourceKind::Cluster
        || call.starts_with("UpdateCluster") && call != "UpdateCluster";
    let bare = CloudCommand { target: Target::new(Provider::Eks, kind, ""), action, version: String::new() };
    let command = CloudCommand { action: Some(action.filter(|_| is_of_eks)?), ..asked.cloned().unwrap_or(bare) };
    found.operations.push(command.failed(true, vec![CloudError::new(code, message, lines[0].cite())]));
    Some(1)
}

/// az prints `(Code) message`, and then the same again as `Code:` and `Message:`, with any inner errors.
fn az_error(lines: &[SavedLine], asked: Option<&CloudCommand>, found: &mut Managed) -> Option<usize> {
    let opening = pattern!(
        r"^\s*(?:ERROR: )?(?:\(([A-Z][a-zA-Z0-9_]{4,})\) (.+)|Code: ([A-Z][a-zA-Z0-9_]{4,})()$|()((?:Deployment failed\. Correlation ID|Operation failed with status): .+))"
    );
    let [code, first] = opening.captures(&lines[0].text)?.extract().1;
    let label = pattern!(r"^\s*(?:(Code|Target): |Message: |Exception Details:\s*|\* )");
    let goes_on = |(above, line): &(&SavedLine, &SavedLine)| {
        let is_wrapped = !above.text.ends_with('.') && line.text.trim_start().starts_with(char::is_lowercase);
        let is_next = line.number == above.number.saturating_add(1) && CloudCommand::parse(&line.text).is_none();
        label.is_match(&line.text) || is_next && (is_wrapped || line.indent() > lines[0].indent())
    };
    let length = 1 + lines.iter().take(LONGEST).tuple_windows().take_while(goes_on).count();
    let mut message = first.to_string();
    for line in lines[1..length].iter().filter(|line| label.captures(&line.text).is_none_or(|it| it.get(1).is_none())) {
        let more = label.replace(&line.text, "");
        if !message.contains(more.trim()) {
            message = format!("{message} {}", more.trim());
        }
    }
    let cited = if first.is_empty() { &lines[1.min(length - 1)] } else { &lines[0] };
    found.operations.push(aks::saved_failure(vec![CloudError::new(code, &message, cited.cite())], asked)?);
    Some(length)
}

/// Terraform waits for an operation, and then prints the resource with the cloud's own errors.
fn terraform_error(lines: &[SavedLine], found: &mut Managed) -> Option<usize> {
    let opening = lines[0].text.trim_start().strip_prefix("Error: ")?;
    let is_end =
        |line: &SavedLine| pattern!(r"^\s*(?:with \S+,$|on \S+ line \d|╵|Error: |\$ |```)").is_match(&line.text);
    let length = 1 + lines[1..].iter().take(LONGEST).take_while(|line| !is_end(line)).count();
    let action = match () {
        () if opening.contains("version update") => Action::Upgrade,
        () if pattern!(r"(?i)\bcreat(?:e|ing|ion)\b").is_match(opening) => Action::Create,
        () if pattern!(r"(?i)\bdelet(?:e|ing|ion)\b").is_match(opening) => Action::Delete,
        () => Action::Update,
    };
    let lines = &lines[..length];
    let (target, errors, length) = terraform_on_eks(lines).or_else(|| terraform_on_aks(lines))?;
    let is_refused = target.provider == Provider::Aks && aks::is_refusal(&errors[0].code);
    found
        .operations
        .push(CloudCommand { target, action: Some(action), version: String::new() }.failed(is_refused, errors));
    Some(length)
}

fn terraform_on_eks(lines: &[SavedLine]) -> Option<(Target, Vec<CloudError>, usize)> {
    let waited = pattern!(
        r"waiting for EKS (Node Group|Add-On|Cluster|Fargate Profile) \(([\w-]+):?([\w.-]*)\).*unexpected state"
    );
    let [noun, cluster, name] = waited.captures(&lines[0].text)?.extract().1;
    let path = CloudPath { cluster: cluster.into(), pool: name.into(), ..CloudPath::default() };
    let error = |line: &SavedLine| {
        let listed = pattern!(r"(?:last error: |^\s*\* )(?:([\w.:/, -]*?): )?([A-Z][A-Za-z0-9]+): (.+)");
        let found = listed.captures(&line.text)?;
        let resources = found.get(1).map_or("", |it| it.as_str()).split(", ").filter(|it| !it.is_empty());
        let resources = resources.map(Into::into).collect();
        Some(CloudError { resources, ..CloudError::new(&found[2], &found[3], line.cite()) })
    };
    let length = 1 + lines[1..].iter().take_while(|line| line.text.trim_start().starts_with("* ")).count();
    let errors = Some(lines[..length].iter().filter_map(error).collect_vec()).filter(|it| !it.is_empty())?;
    Some((Target { provider: Provider::Eks, kind: eks_call(&noun.replace(' ', "")).0, path }, errors, length))
}

fn terraform_on_aks(lines: &[SavedLine]) -> Option<(Target, Vec<CloudError>, usize)> {
    let text = lines.iter().map(|line| line.text.trim()).join(" ");
    let value = |pattern: &regex::Regex| pattern.captures(&text).map(|found| found[1].to_string());
    let path = CloudPath {
        cluster: value(pattern!(r#"(?:Managed|Kubernetes) Cluster Name:? "([\w-]+)""#))?,
        location: value(pattern!(r#"Resource Group(?: Name:)? "([^"]+)""#)).unwrap_or_default(),
        pool: value(pattern!(r#"Agent Pool Name:? "(\w+)""#)).unwrap_or_default(),
        ..CloudPath::default()
    };
    let code = value(pattern!(r#"(?:Code[:=]|"code":) ?"(\w+)""#))?;
    let message = value(pattern!(r#"(?:Message[:=]|"message":) ?"((?:[^"\\]|\\.)*)"#))?;
    let at = lines.iter().position(|line| line.text.contains(&code))?;
    let kind = if path.pool.is_empty() { ResourceKind::Cluster } else { ResourceKind::Pool };
    let errors = vec![CloudError::new(&code, &message, lines[at].cite())];
    Some((Target { provider: Provider::Aks, kind, path }, errors, lines.len()))
}
