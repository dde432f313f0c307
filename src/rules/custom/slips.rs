//! This module recognises common mistakes in a YAML file that was written or pasted by hand, so that the error can say
//! what to change.

use crate::mask::pattern;

/// The first line with a mistake that the YAML parser's own message does not explain.
pub fn common_slip(text: &str) -> Option<(u32, &'static str)> {
    let slips = [
        (pattern!(r"^(?:```|~~~)"), "remove the Markdown fence"),
        (pattern!(r"^[ -]*(?:\w+:)?[\s&&[^\x00-\x7f]]"), "a no-break space or a wide space stands for a plain one"),
        (pattern!(r"^[ -]*\w+: +(?:!|\{\{)"), "put the value in quotes, since it starts with ! or {{"),
    ];
    (1..)
        .zip(text.lines())
        .find_map(|(number, line)| Some((number, slips.iter().find(|(slip, _)| slip.is_match(line))?.1)))
}
