//! This tells what a program printed from what a person wrote, one line at a time. Only the first is evidence.
//!
//! Both can speak of failure. A program's line has a time, a level or the punctuation of a wrapped error. A person's has
//! "I" or "we", or leads up to a quotation.

use super::journal;
use crate::mask::pattern;

/// Whether a line starts like a log's, or like a stack trace.
pub fn is_log_line(text: &str) -> bool {
    is_stamped(text)
        || pattern!(
            r"(?-u)^(?:\[?(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|FATAL|CRITICAL|SEVERE)\b",
            r"|(?:[a-z]+: )?\[(?:debug|info|notice|warn|warning|error|crit|alert|emerg|fatal)\]",
            r"|panic: |fatal error: |Traceback \(most recent call last\)|Exception in thread |Unhandled exception|Caused by: ",
            r"|[\w.$]*(?:Error|Exception)(?: \[\w+\])?: |npm (?:ERR!|error) |thread '[ -~]+' panicked ",
            r"|During handling of the above exception|The above exception was the direct cause",
            r"|exec [!-~]+: |standard_init_linux|(?:/[!-~]+|sh|bash): (?:line )?\d+: )",
        )
        .is_match(text)
}

/// Whether a line starts as each record of a log does: with a time, or as JSON or logfmt.
pub fn is_stamped(text: &str) -> bool {
    pattern!(
        r"(?-u)^(?:\[?\d{4}[-/]\d\d[-/]\d\d[ T]\d\d:|\[?\d\d:\d\d:\d\d|[IWEF]\d{4} \d\d:|\d+:[CMSX] \d\d \w{3} \d{4}",
        r"|[a-z][\w-]* \d\d:\d\d:\d\d\.\d|\[?(?:[A-Z][a-z]{2} )?[A-Z][a-z]{2} +\d\d?,? (?:\d{4} )?\d\d?:\d\d:\d\d",
        r"|\[?\d\d[-/][A-Z][a-z]{2}[-/]\d{4}[ :]\d\d:|\[ *\d+\.\d{6}\] |(?:DEBU|INFO|WARN|ERRO|FATA)\[|[\d.]{7,15} - [!-~]+ \[",
        r#"|(?:time|ts|t|level|logger)=|(?:[\w.-]+: )?\{(?u:.)*"(?:msg|message|level|log|error)": ?")"#,
    )
    .is_match(text)
}

/// The runtime writes this as a container's whole log, so it is one wherever it stands.
pub fn is_failed_exec(text: &str) -> bool {
    pattern!(r"(?-u)^(?:exec /[!-~]+|standard_init_linux\.go:\d+): ").is_match(text)
}

/// The command-line tool that prints such a line.
pub fn tool_of(text: &str) -> Option<&'static str> {
    let forms = pattern!(
        r"(?-u)^(?:(Error: (?:(?:UPGRADE|INSTALLATION) FAILED|release |uninstall|rendered manifests|Kubernetes cluster unreachable",
        r"|unable to build kubernetes objects|failed (?:pre|post)-|YAML parse error|template: |execution error at))",
        r"|(\[(?:init|preflight|certs|kubeconfig|kubelet-[a-z]+|wait-control-plane|control-plane[a-z-]*|discovery|upgrade[a-z/-]*",
        r"|api-check|check-etcd|reset)\] |error execution phase |\[(?:ERROR|WARNING) [A-Z][\w.-]+\]: )",
        r"|((?u:[✗✔►◎✚]) )",
        r#"|(Error from server|Unable to connect to the server|The connection to the server |The [A-Z]\w+ "[!-~]+" is invalid"#,
        r"|error: (?:You must be logged in|unable to recognize|error validating|resource mapping not found|Metrics API)))",
    );
    let found = forms.find(text).and_then(|_| forms.captures(text))?;
    Some(["helm", "kubeadm", "flux", "kubectl"][found.iter().skip(1).position(|form| form.is_some())?])
}

/// Whether a program printed a line, as far as the line alone shows.
pub fn is_printed(text: &str) -> bool {
    is_log_line(text) || journal::read(text).is_some() || tool_of(text).is_some() || is_error(text) || is_of_web(text)
}

/// Whether a line is from a browser's console, or is a proxy's whole answer. Most of these have no word of failure.
fn is_of_web(text: &str) -> bool {
    pattern!(
        r"(?-u)^(?:default backend - 404|response 404 \(backend NotFound\)|no healthy upstream$|Mixed Content: |Uncaught \w*Error: ",
        r"|Access to \w+ at '|Cross-Origin Request Blocked: |Blocked loading mixed |Refused to (?:apply style|execute script) from ",
        r"|[A-Z]{3,7} [!-~]+ net::ERR_)",
    )
    .is_match(text)
}

pub fn speaks_of_failure(text: &str) -> bool {
    pattern!(
        r"(?i-u)error|exception|\b(?:fail|fatal|panic|unable to|cannot|can't|could not|couldn't|denied|refused|forbidden|invalid",
        r"|unauthorized|not (?:found|allowed|permitted|supported|ready|available|authorized)|no (?:such|space|route|matches|endpoints)",
        r"|timed? ?out|exceeded|too (?:many|large|long|old)|unavailable|unreachable|unknown|unbound|expired|missing|insufficient",
        r"|does not exist|already (?:exists|in use)|bad gateway|out of memory|oomkilled|back-?off|immutable|low on|rejected|not able to)",
    )
    .is_match(text)
}

/// Programs join the parts of an error with colons, and many end in the words of the system or of a library.
fn is_error(text: &str) -> bool {
    let (head, rest) = text.split_once(": ").unwrap_or((text, ""));
    let opens_as_one = pattern!(r"(?-u)^(?:[Ee]rror|[Ff]atal|[Ff]ailed to|[Uu]nable to|[Cc]annot|[Cc]ould not)\b");
    if opens_as_one.is_match(head) {
        let has_mark = !rest.is_empty() || text.contains(['"', '/', '=']);
        return has_mark && !is_personal(head) && (!is_personal(rest) || !head.contains(' ') && !rest.ends_with('?'));
    }
    if is_personal(text) || leads_in(head) {
        return false;
    }
    let has_known_words = pattern!(
        r"(?-u): (?:connect: |rpc error|x509: |[Pp]ermission denied|[Nn]o such |i/o timeout|context deadline|exit status \d",
        r"|[Cc]onnection refused|command not found|failed to |unable to )|^(?:x509|tls|curl|wget|dial (?:tcp|udp) [!-~]+): ",
        r#"|" is (?:forbidden|invalid): |" not found$|\(core dumped\)|^upstream connect error|^no matches for kind ""#,
    );
    let is_label = matches!(head, "update" | "edit" | "note" | "ps" | "problem" | "issue" | "question" | "summary");
    let is_program = !is_label && head.starts_with(char::is_lowercase) && !head.contains(' ');
    // `etcdserver: request timed out`, and not `reason: Failed` or `message: "..."` of some YAML.
    let is_its_error = is_program
        && !matches!(head, "message" | "description" | "command" | "value" | "name" | "reason" | "help")
        && rest.starts_with(char::is_lowercase)
        && rest.split(' ').count() > 2
        && !starts_a_sentence(rest)
        && speaks_of_failure(rest);
    has_known_words.is_match(text)
        || is_its_error
        || rest.contains(' ') && speaks_of_failure(head) && !starts_a_sentence(head)
}

fn starts_a_sentence(text: &str) -> bool {
    pattern!(r"(?i-u)^(?:[-*]{1,2} |#+ |\*\*\w|\d+\. |(?:the|this|that|it|its|there|after|when|since|but|and|so|now|then|all|what|why) )")
        .is_match(text)
}

/// Whether words lead up to what a program said, as `It fails with` and `The log shows` do.
pub fn leads_in(text: &str) -> bool {
    pattern!(
        r"(?i-u)\b(?:says?|said|saying|shows?|showed|showing|gives?|gave|getting|got|sees?|seeing|saw|reports?|prints?|printed",
        r"|returns|answers|responds|throws|complains|following|below|here is|here's|(?:fails?|failing|ends?|exits?|dies|crashes|stops) with",
        r"|(?:i|we|they|users) get|(?:this|these|an|the|same) (?:errors?|messages?|output|logs?|warnings?))\b|^(?:subject|title|re)$",
    )
    .is_match(text)
}

/// Whether a sentence points at the next piece of a paste. Programs lead up to their own errors in other words.
pub fn points_at_output(text: &str) -> bool {
    pattern!(r"(?i-u)\b(?:here is|here's|here are|logs?|output of|says|shows|gives|prints)\b").is_match(text)
}

/// Whether a line has the writer in it, or greets the reader.
pub fn is_personal(text: &str) -> bool {
    pattern!(
        r"(?-u)(?:^|[ (])(?:I|I'[a-z]+|[Ww]e|[Ww]e'[a-z]+|[Mm]y|[Oo]ur|me|us|[Aa]nyone|[Aa]ny (?:ideas?|help|hints?))(?:[ ,?!]|\.?$)",
        r"|^(?:Hi|Hello|Hey|Dear|Thanks|Thank you|Many thanks|Cheers|Regards|Best|(?:Best|Kind) regards|Sent from)(?:[ ,.!]|$)",
        r"|^--$|^On [ -~]+ wrote:$|^(?:Can|Could|Would) you ",
    )
    .is_match(text)
}

/// Whether a line reads as a sentence or a heading.
pub fn is_prose(text: &str) -> bool {
    let is_plain = |word: &&str| word.trim_matches(|c: char| c.is_ascii_punctuation()).chars().all(char::is_alphabetic);
    let (plain, all) = (text.split(' ').filter(is_plain).count(), text.split(' ').count());
    let is_sentence = !text.starts_with(|first: char| first.is_lowercase() || first == '[')
        && (text.ends_with(['.', '?', '!', ':', '*']) && all > 1 || starts_a_sentence(text))
        && 3 * plain >= 2 * all
        && !has_columns(text);
    (is_sentence || is_personal(text)) && !is_printed(text)
}

/// Whether a line has the wide gaps of a table's row.
pub fn has_columns(text: &str) -> bool {
    text.split("  ").flat_map(|cell| cell.split('\t')).filter(|cell| !cell.is_empty()).nth(2).is_some()
}

/// What a sentence quotes of a program's error.
pub fn quoted_error(text: &str) -> Option<&str> {
    let is_over = || {
        pattern!(r"(?i-u)\b(?:no longer (?:see|get|show)|no more `|used to|(?:is|are) gone|went away)").is_match(text)
    };
    if !speaks_of_failure(text) && !text.contains('`') || is_over() {
        return None;
    }
    let in_code = text.split('`').skip(1).step_by(2);
    let opening =
        pattern!(r"(?-u) (Error from server|[Ee]rror: |rpc error: |x509: |dial (?:tcp|udp) |[EF]\d{4} \d\d:)");
    let halves = [": ", " - "].into_iter().filter_map(|mark| text.split_once(mark));
    let halves = halves.filter(|(head, _)| leads_in(head) || is_personal(head)).min_by_key(|(head, _)| head.len());
    let after_colon = halves.map(|(_, rest)| rest);
    let from_opening = opening.captures(text).and_then(|found| Some(&text[found.get(1)?.start()..]));
    let is_message =
        |part: &&str| part.contains(' ') && (is_printed(part) || speaks_of_failure(part) && !is_personal(part));
    let tail = after_colon.filter(|rest| is_printed(rest) || rest.contains(": ") && is_message(rest)).or(from_opening);
    let tail = tail.map(without_next_sentence).filter(|tail| !tail.starts_with(['"', '“']));
    let quoted = in_quotes(text).filter(is_message);
    // An error has quotes of its own, and a quotation has colons.
    let outer = [quoted, tail].into_iter().flatten().min_by_key(|part| part.as_ptr().addr());
    in_code.filter(is_message).max_by_key(|part| part.len()).or(outer)
}

fn in_quotes(text: &str) -> Option<&str> {
    let pairs = [(" \"", '"'), ("“", '”'), (" '", '\'')];
    let (inside, _) = pairs.iter().find_map(|(open, close)| text.split_once(open)?.1.rsplit_once(*close))?;
    // `"web" failed and so did "db"` is two quotations.
    let first = inside.split(['"', '”', '\'']).next().unwrap_or(inside);
    let is_one = first.len() == inside.len() || first.ends_with([' ', '\\', '=', '(']) || first.ends_with("n");
    Some(if is_one { inside } else { first })
}

fn without_next_sentence(text: &str) -> &str {
    let mut ends = text.match_indices(". ").chain(text.match_indices(", ")).map(|(at, _)| at).collect::<Vec<_>>();
    ends.sort_unstable();
    let clause = |index: usize| &text[ends[index] + 1..ends.get(index + 1).copied().unwrap_or(text.len())];
    (0..ends.len()).find(|&index| is_personal(clause(index))).map_or(text, |index| &text[..ends[index]])
}

#[cfg(test)]
mod tests {
    use super::is_printed;

    #[test]
    fn a_browsers_console_is_printed_and_a_sentence_about_it_is_not() {
        assert!(is_printed("default backend - 404"));
        assert!(is_printed("GET http://backend:8080/a net::ERR_NAME_NOT_RESOLVED"));
        assert!(is_printed("Access to fetch at 'https://api.example/' has been blocked by CORS policy"));
        assert!(!is_printed("Access to the site works from the office."));
    }
}
