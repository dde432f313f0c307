//! This module masks a list's items as the arguments of a command. They cannot be judged one by one, because
//! `--password` says that the next item is secret.

use super::lines::COMMAND_START;
use super::table::named;
use super::{MARK, Tally, env, names, pattern, shapes};

/// What has been seen of the command. `command` and `args` are one.
#[derive(Default)]
pub struct Arguments {
    command: String,
    flag: String,
}

impl Arguments {
    pub fn start_list(&mut self) {
        self.flag.clear();
    }

    /// The next item of the list under the key `list`, masked, if its place makes it secret.
    pub fn mask(&mut self, item: &str, list: &str, tally: &mut Tally) -> Option<String> {
        let is_command = matches!(list, "args" | "command");
        let masked = mask_item(item, &self.flag, if is_command { &self.command } else { "" }, list, tally);
        let is_flag = item.len() < 64 && item.starts_with('-') && pattern!("^--?[A-Za-z0-9_.-]+$").is_match(item);
        self.flag.replace_range(.., if is_flag { item } else { "" });
        if is_command && self.command.len() < COMMAND_START && !item.contains([' ', '\n']) {
            self.command.extend([" ", item]);
        }
        masked
    }
}

fn mask_item(item: &str, flag: &str, command: &str, list: &str, tally: &mut Tally) -> Option<String> {
    if !flag.is_empty() && names::is_secret(flag) && !item.starts_with("--") && !names::is_harmless(item) {
        return Some(tally.hide(item, "credential").into());
    }
    let is_operand = !command.is_empty() && !item.starts_with('-');
    if is_operand && named!("{takes-secret}$").is_match(command) && !names::is_harmless(item) {
        return Some(tally.hide(item, "credential").into());
    }
    if let Some((name, value)) = item.split_once('=').filter(|_| matches!(list, "args" | "command" | "env"))
        && !name.is_empty()
        && name.chars().all(names::is_name_character)
    {
        if list == "env" {
            return Some(format!("{name}={}", env::mask(name, value, tally)));
        }
        // In an argument of its own, a value runs to the end, spaces and all.
        if names::is_secret(name) && !names::is_harmless(value) && !value.contains(" -") {
            return Some(format!("{name}={}", tally.hide(value, "credential")));
        }
    }
    after_short_flag(item, flag, command, tally)
}

fn after_short_flag(item: &str, flag: &str, command: &str, tally: &mut Tally) -> Option<String> {
    let before = match pattern!("^(?:-[A-Za-z]|--(?:proxy-)?user)$").is_match(flag) {
        true => format!(" {flag} "),
        false if pattern!("(?s)^-[A-Za-z].").is_match(item) => " ".into(),
        false => return None,
    };
    let word = item.split([' ', '\n']).next().filter(|word| !word.contains("://"))?;
    let masked = shapes::mask([&before, word].concat(), command, tally);
    let (start, _) = masked.strip_prefix(&before).filter(|masked| *masked != word)?.split_once(MARK)?;
    Some([start, MARK].concat())
}
