//! This tells a command line from output and from prose. Prompts have every shape, and people often leave them out.

use itertools::Itertools;

use super::command::{Command, TOOLS, is_kubectl};
use super::line::{PastedLine, word};
use super::speech;
use crate::mask::pattern;
use crate::model::kinds;

/// Programs that show `# word` to be a root prompt and no comment.
#[rustfmt::skip]
const PROGRAMS: &[&str] = &[
    "cat", "date", "ssh", "sudo", "curl", "docker", "kubens", "ls", "exit", "tail", "df", "nslookup", "dig", "ping",
];
/// How many lines a command can have, each but the last ending in a backslash.
const LONGEST_COMMAND: usize = 20;
/// What runs the command that follows it.
const WRAPPERS: &[&str] = &["sudo", "time", "watch", "date;", "date", "&&"];
/// Programs that have kubectl and other tools inside them, and commands of their own.
const DISTRIBUTIONS: &[&str] = &["k3s", "k0s", "microk8s", "minikube", "rancher"];

/// The command that starts at the first line, and how many lines it has.
/// `margin` is the indent of the output above: a bare command that is deeper is a part of that output.
pub fn command(lines: &[PastedLine], margin: usize) -> Option<(Command, usize)> {
    let is_indented = lines[0].indent > margin && !lines[0].text.contains('\u{e0b0}');
    let length =
        lines.iter().take(LONGEST_COMMAND).position(|line| !line.text.ends_with('\\')).map_or(1, |last| last + 1);
    let command = match length {
        1 => in_line(&lines[0].text, is_indented),
        _ => in_line(&lines[..length].iter().map(|line| line.text.trim_end_matches('\\')).join(" "), is_indented),
    };
    Some((command?, length))
}

fn in_line(text: &str, is_indented: bool) -> Option<Command> {
    if let Some((prompt, typed)) = after_prompt(text) {
        // A prompt may have a part at the right edge.
        let typed = typed.split("        ").next().unwrap_or(typed);
        // Markdown may have made it bold.
        let typed = typed.trim_end_matches(':').trim_matches(['*', '`']);
        let command = typed_command(typed).or_else(|| alias(typed));
        let is_comment = prompt.trim() == "#" && !PROGRAMS.contains(&word(typed).0);
        let is_script = is_indented && (command.is_none() || matches!(prompt.trim(), "#" | "+"));
        if is_script || command.is_none() && (is_comment || !is_surely_prompt(prompt)) {
            return (!is_indented).then(|| after_any_sign(text)).flatten();
        }
        let (program, arguments) = unwrapped(typed);
        let mut command = command.unwrap_or_else(|| Command::other(program, arguments));
        if command.host.is_empty() {
            command.host = host(prompt).into();
        }
        return Some(command);
    }
    // `kubectl get nodes returns "..."` is a sentence.
    let is_sentence = || speech::leads_in(text) && !text.ends_with(':') && speech::quoted_error(text).is_some();
    let bare = (!is_indented)
        .then(|| typed_command(text).or_else(|| after_any_sign(text)).or_else(|| in_prose(text)))
        .flatten();
    bare.filter(|_| !is_sentence())
}

/// A prompt of an unknown shape still ends in a sign, such as `$` or an arrow.
fn after_any_sign(text: &str) -> Option<Command> {
    let at = text[..text.floor_char_boundary(120)].find("kubectl ")?;
    let is_sign = |last: char| matches!(last, '$' | '#' | '%' | '>') || !last.is_ascii() && !last.is_alphanumeric();
    let prompt = text[..at].trim_end().trim_end_matches(" sudo");
    // A lone `#` starts a comment, and `->` is prose.
    (prompt.len() > 1 && prompt.ends_with(is_sign) && !prompt.ends_with("->"))
        .then(|| typed_command(&text[at..]))
        .flatten()
}

fn after_prompt(text: &str) -> Option<(&str, &str)> {
    if let Some(typed) = text.strip_prefix("$ ") {
        return Some(("$", typed));
    }
    // Themes such as agnoster end each part of the prompt in an arrow of their own font.
    if let Some((_, typed)) = text.rsplit_once('\u{e0b0}') {
        return Some(("❯", typed.trim_start()));
    }
    if let Some(typed) = text.strip_prefix(['$', '#']).filter(|typed| is_kubectl(word(typed).0)) {
        return Some((&text[..1], typed));
    }
    // No prompt starts like JSON, a time or a timestamp, and those are most of the lines in a log.
    let head = &text[..text.floor_char_boundary(160)];
    if text.starts_with(|first: char| first == '{' || first == '"' || first.is_ascii_digit())
        || head.is_ascii() && !head.contains(['$', '#', '%', '>', '+'])
    {
        return None;
    }
    let found = pattern!(
        r"^(?:\([^()]+\) ?)*(?:",
        // `[root@host ~]#`, `ana@host:~/ops$`, `PS C:\ops>`, `bash-5.1$`
        r"\[[^\[\]]+\] ?[$#%>]|",
        r"[[:word:].-]+@[[:word:].-]+(?:[: ][^$#%>]*)?[$#%>]|",
        r"(?:PS )?(?:[A-Za-z]:\\|/|~)[^$#%>]*[$#%>]|",
        r"[[:word:].:~/-]+(?: [[:word:].~/-]+){0,2} ?[$#%>]|",
        // Starship and its like, oh-my-zsh, and a bare sign. `+` is from `set -x`.
        r"[^❯➜λ»›▶]*[❯λ»›▶]|➜ +[^ ]+(?: git:\([^ ]+\))?(?: ✗)?|➜|[$#%+] ",
        r") ?",
    )
    .find(head)?;
    // oh-my-zsh's folder and a command cannot be told apart by shape.
    let bare_arrow = text.strip_prefix('➜').map(str::trim_start).filter(|typed| is_kubectl(word(typed).0));
    Some(bare_arrow.map_or((found.as_str(), text[found.end()..].trim_start()), |typed| ("➜", typed)))
}

/// Whether anything that follows it is a command, as against only one that is recognised.
fn is_surely_prompt(prompt: &str) -> bool {
    let prompt = prompt.trim();
    matches!(prompt, "$" | "#")
        || prompt.contains('@') && prompt.ends_with(['$', '#', '%'])
        || prompt.starts_with(['➜', '❯'])
        || prompt.starts_with("PS ")
        || prompt.starts_with(['/', '~']) && prompt.ends_with(['#', '$']) && prompt.matches(' ').count() <= 1
}

fn host(prompt: &str) -> &str {
    let after_user = prompt.split_once('@').map_or("", |(_, rest)| rest);
    after_user.split([':', ' ', ']', '$', '#', '%']).next().unwrap_or_default()
}

/// The program and its arguments, without what only runs it.
fn unwrapped(typed: &str) -> (&str, &str) {
    let (mut program, mut arguments) = word(typed);
    let is_assignment = |word: &str| {
        word.split_once('=').is_some_and(|(name, _)| name.bytes().all(|b| b.is_ascii_uppercase() || b == b'_'))
    };
    // `date -u` runs nothing.
    let wraps = |program, arguments: &str| {
        WRAPPERS.contains(&program)
            && !arguments.is_empty()
            && !(program == "date" && arguments.starts_with(['-', '+']))
    };
    while wraps(program, arguments) || is_assignment(program) {
        // In `TOKEN=$(kubectl get secret x) curl`, the output is curl's.
        if program.contains("$(") && !program.contains(')') {
            arguments = arguments.split_once(')').map_or("", |(_, rest)| rest.trim_start_matches('"').trim_start());
        }
        (program, arguments) = word(arguments);
    }
    let (inner, rest) = word(arguments);
    let is_inside = DISTRIBUTIONS.contains(&program) && (is_kubectl(inner) || TOOLS.contains(&inner));
    if is_inside { (inner, rest) } else { (program, arguments) }
}

/// The short forms of oh-my-zsh's kubectl plugin and its like, such as `kgp` and `kdp`.
fn alias(typed: &str) -> Option<Command> {
    #[rustfmt::skip]
    const RESOURCES: [(&str, &str); 13] = [
        ("", ""), ("p", "pods"), ("pa", "pods -A"), ("pwide", "pods -o wide"), ("s", "services"), ("d", "deployments"),
        ("dep", "deployments"), ("ss", "statefulsets"), ("i", "ingresses"), ("e", "events"), ("j", "jobs"), ("a", "all"),
        ("aa", "all -A"),
    ];
    let (name, arguments) = word(typed);
    let (verb, short) = match name.split_at_checked(2)? {
        ("kl", "" | "f" | "o") => ("logs", ""),
        ("kg", short) => ("get", short),
        ("kd", short) => ("describe", short),
        _ => return None,
    };
    let listed = RESOURCES.iter().find(|(own, _)| *own == short).map(|(_, resource)| *resource);
    let resource = listed.or_else(|| kinds::lookup(short).map(|_| short))?;
    Command::kubectl(&format!("{verb} {resource} {arguments}"))
}

/// Whether words that start with a tool's name are a command, as against a sentence about the tool or a line of its log.
fn is_typed(arguments: &str) -> bool {
    let is_sentence =
        pattern!(r"(?-u)^(?:is|was|has|does|will|can|and|v?\d)|(?:the|fails|failed|but|that|it)|[.,:?]$|: ");
    !arguments.starts_with(char::is_uppercase) && !is_sentence.is_match(arguments) && !speech::is_personal(arguments)
}

fn typed_command(typed: &str) -> Option<Command> {
    let (program, arguments) = unwrapped(typed);
    match program {
        _ if is_kubectl(program) => {
            Command::kubectl(arguments.strip_prefix("-- ").unwrap_or(arguments).trim_end_matches(':'))
        }
        "kubens" if !arguments.is_empty() => Some(Command::use_namespace(word(arguments).0)),
        "kubectx" if !arguments.is_empty() => Some(Command::use_context(word(arguments).0)),
        _ if TOOLS.contains(&program) && !arguments.is_empty() && is_typed(arguments) => {
            Some(Command::other(program, arguments))
        }
        "ssh" => remote(arguments),
        _ => None,
    }
}

fn remote(mut arguments: &str) -> Option<Command> {
    while arguments.starts_with('-') {
        let (flag, rest) = word(arguments);
        arguments = if matches!(flag, "-i" | "-p" | "-o" | "-l" | "-J" | "-F") { word(rest).1 } else { rest };
    }
    let (target, typed) = word(arguments);
    let typed = typed.trim_start_matches("-- ").trim_matches(['\'', '"']);
    let command = (word(typed).0 != "ssh").then(|| typed_command(typed)).flatten()?;
    Some(Command { host: target.rsplit('@').next().unwrap_or_default().into(), ..command })
}

/// ``Output of `kubectl get pods`:``, or the header of `watch`.
fn in_prose(text: &str) -> Option<Command> {
    if let Some((_, typed)) = text.strip_prefix("Every ").and_then(|rest| rest.split_once(": ")) {
        return typed_command(typed.split("  ").next()?);
    }
    if !text.ends_with([':', '`', '*']) {
        return None;
    }
    let quoted = text.split('`').skip(1).step_by(2).filter_map(|typed| typed_command(typed.trim_start_matches("$ ")));
    let quoted = quoted.filter(|command| !command.is_other_program).last();
    // Without quotes, words of the sentence may pass for names, which only makes the output count as partial.
    quoted.or_else(|| typed_command(text[text.find("kubectl ")?..].trim_end_matches([':', '*', '"', '\''])))
}
