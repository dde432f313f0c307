//! This reads Slack's export, which has a list of messages for each channel and day, and `users.json`. It may be given
//! as a zip, a folder or one file.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use foldhash::HashMap;
use itertools::Itertools;
use regex::Captures;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::note::{self, spaced};
use crate::input::cut::count_lines;
use crate::input::{Error, small_file, source};
use crate::mask::pattern;
use crate::model::{Note, clock};

const USERS: &str = "users.json";
const LARGEST: u64 = 256 << 20;
const TOO_LARGE: &str = "give only the folder of the incident's channel";
const NO_MESSAGES: &str =
    "it holds no Slack messages; an export has a file such as CHANNEL/2026-09-04.json for each day";
/// Messages that Slack writes about a channel itself.
const HOUSEKEEPING: [&str; 5] = ["channel_join", "channel_leave", "channel_name", "group_join", "group_leave"];

/// A file of an export.
struct Member {
    /// As a citation names it.
    path: String,
    text: String,
}

#[derive(Deserialize)]
struct SlackMessage<'a> {
    ts: &'a str,
    #[serde(borrow)]
    text: Option<&'a RawValue>,
    #[serde(default)]
    subtype: &'a str,
    user: Option<String>,
    username: Option<String>,
    #[serde(default)]
    user_profile: Value,
    #[serde(default)]
    bot_profile: Value,
    #[serde(default)]
    attachments: Value,
}

/// Whether a file is a list of JSON objects, which no file of lines starts as.
pub fn is_day(text: &str) -> bool {
    text.trim_start().strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['{', ']']))
}

pub fn is_export(path: &Path) -> bool {
    path.is_dir() || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"))
}

pub fn read_export(path: &Path) -> Result<Vec<Note>, Error> {
    let members = if path.is_dir() { in_folder(path) } else { in_zip(path) };
    read(path, members.map_err(|reason| Error::Refused { name: path.display().to_string(), reason })?)
}

pub fn read_day(path: &Path, text: String) -> Result<Vec<Note>, Error> {
    read(path, vec![Member { path: path.display().to_string(), text }])
}

fn is_wanted(path: &str) -> bool {
    pattern!(r"(?:^|[/\\])(?:users|\d{4}-\d\d-\d\d)\.json$").is_match(path)
}

fn in_folder(folder: &Path) -> Result<Vec<Member>, String> {
    let (mut members, mut room) = (Vec::new(), LARGEST);
    for entry in walkdir::WalkDir::new(folder).max_depth(3).sort_by_file_name() {
        let path = entry.map_err(|error| error.to_string())?.into_path();
        let name = path.display().to_string();
        if is_wanted(&name) {
            let file = File::open(&path).map_err(|error| format!("{name}: {error}"))?;
            members.push(member(name, file, &mut room)?);
        }
    }
    Ok(members)
}

fn in_zip(path: &Path) -> Result<Vec<Member>, String> {
    let file = File::open(path).map_err(|error| error.to_string())?;
    let mut archive = zip::ZipArchive::new(file).map_err(|error| error.to_string())?;
    let (mut members, mut room) = (Vec::new(), LARGEST);
    for index in 0..archive.len() {
        let file = archive.by_index(index).map_err(|error| error.to_string())?;
        let name = format!("{}/{}", path.display(), String::from_utf8_lossy(file.name_raw()));
        if is_wanted(&name) {
            members.push(member(name, file, &mut room)?);
        }
    }
    Ok(members)
}

fn member(path: String, reader: impl Read, room: &mut u64) -> Result<Member, String> {
    let mut text = String::new();
    source::decoded(reader).take(*room + 1).read_to_string(&mut text).map_err(|error| format!("{path}: {error}"))?;
    *room = room.checked_sub(text.len() as u64).ok_or(format!("its messages are larger than 256 MiB; {TOO_LARGE}"))?;
    Ok(Member { path, text })
}

/// The users of an export of which only a channel or a day was given.
fn users_above(path: &Path) -> Option<Member> {
    let path = std::path::absolute(path).ok()?;
    let users = path.ancestors().skip(1).take(if path.is_dir() { 1 } else { 2 }).map(|folder| folder.join(USERS));
    let users = { users }.find(|users| users.is_file())?;
    Some(Member { path: users.display().to_string(), text: small_file::read(&users, TOO_LARGE).ok()? })
}

fn name_in(profile: &Value) -> Option<&str> {
    let names = [&profile["real_name"], &profile["profile"]["real_name"], &profile["display_name"], &profile["name"]];
    names.into_iter().filter_map(Value::as_str).find(|name| !name.is_empty())
}

fn read(given: &Path, members: Vec<Member>) -> Result<Vec<Note>, Error> {
    let refuse = |name: &str, reason: String| Error::Refused { name: name.into(), reason };
    let (mut lists, days): (Vec<_>, Vec<_>) = members.into_iter().partition(|member| member.path.ends_with(USERS));
    if lists.is_empty() {
        lists.extend(users_above(given));
    }
    let mut users: HashMap<String, String> = HashMap::default();
    for list in &lists {
        let all: Vec<Value> =
            serde_json::from_str(&list.text).map_err(|error| refuse(&list.path, error.to_string()))?;
        users.extend(all.iter().filter_map(|user| Some((user["id"].as_str()?.into(), name_in(user)?.into()))));
    }
    let mut messages = Vec::new();
    for day in &days {
        let own: Vec<SlackMessage> = serde_json::from_str(&day.text)
            .map_err(|error| refuse(&day.path, format!("it is not a list of Slack messages: {error}")))?;
        messages.push((day, own));
    }
    for message in messages.iter().flat_map(|(_, own)| own) {
        if let Some((id, name)) = message.user.as_ref().zip(name_in(&message.user_profile)) {
            users.entry(id.clone()).or_insert_with(|| name.into());
        }
    }
    let has_one_channel = days.iter().map(|day| channel(&day.path)).all_equal();
    let mut notes = Vec::new();
    for (day, own) in &messages {
        let name = if has_one_channel {
            given.file_name().unwrap_or_default().to_string_lossy()
        } else {
            channel(&day.path).into()
        };
        let mut counted = (0, 1);
        for message in own.iter().filter(|message| !HOUSEKEEPING.contains(&message.subtype)) {
            let time = clock::parse(message.ts, None).map_err(|error| refuse(&day.path, error.to_string()))?;
            let written = message.text.map(RawValue::get).filter(|text| text.len() > 2).unwrap_or(message.ts);
            let start = (written.as_ptr() as usize - day.text.as_ptr() as usize).max(counted.0);
            counted = (start, counted.1 + count_lines(&day.text.as_bytes()[counted.0..start]));
            let place = if has_one_channel { String::new() } else { format!(" in #{name}") };
            let said = message.words(&users).map(|words| format!("{}{place}: {words}", message.author(&users)));
            notes.extend(said.map(|text| note::new(time, text, &name, (&day.path, counted.1), written)));
        }
    }
    if notes.is_empty() {
        return Err(refuse(&given.display().to_string(), NO_MESSAGES.into()));
    }
    Ok(notes)
}

fn channel(path: &str) -> &str {
    path.rsplit(['/', '\\']).nth(1).unwrap_or_default()
}

impl SlackMessage<'_> {
    fn author<'a>(&'a self, users: &'a HashMap<String, String>) -> &'a str {
        let known = self.user.as_ref().and_then(|id| users.get(id)).or(self.username.as_ref()).map(String::as_str);
        known.or_else(|| name_in(&self.bot_profile)).or(self.user.as_deref()).unwrap_or("Slack")
    }

    /// Without Slack's markup. A bot often has its words in an attachment.
    fn words(&self, users: &HashMap<String, String>) -> Option<String> {
        let own: Option<String> = self.text.and_then(|text| serde_json::from_str(text.get()).ok());
        let attached = || ["fallback", "title", "text"].iter().find_map(|key| self.attachments[0][key].as_str());
        let text = own.as_deref().filter(|text| !text.trim().is_empty()).or_else(attached)?;
        let plain = pattern!(r"<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>").replace_all(text, |found: &Captures| {
            let label = found.get(3).map(|label| label.as_str()).filter(|label| !label.is_empty());
            let name = users.get(&found[2]).map(String::as_str).or(label).unwrap_or(&found[2]);
            format!("{}{}", found[1].replace('!', "@"), name.trim_start_matches('@'))
        });
        Some(spaced(&plain.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")))
    }
}
