//! This part measures `redact`, plain and with `--anonymize`, in CPU time. Each run loads the input, writes the bundle,
//! and analyses both, so `analyze` is shown beside it.

use std::path::Path;
use std::process::Command;

use anyhow::ensure;

use crate::generate::{Shape, Syntax};
use crate::{Cost, inquest, measure, prepare};

pub fn measure_all(folder: &Path) -> anyhow::Result<()> {
    println!("\n| CPU time | Unpacked | `zstd -t` | `analyze` | `redact` | `redact --anonymize` |");
    println!("|---|---|---|---|---|---|");
    for (name, shape) in [
        ("15,000 pods", Shape::of(15_000)),
        ("15,000 pods, kubectl's JSON", Shape { syntax: Syntax::IndentedJson, ..Shape::of(15_000) }),
        ("A log of 4,000,000 lines", Shape { log_lines: 4_000_000, ..Shape::of(100) }),
    ] {
        let (bundle, megabytes) = prepare(shape, folder)?;
        let redact = |flags: &[&str]| {
            let mut command = inquest("redact", &bundle);
            command.args(flags).args(["--force", "-o"]).arg(folder.join("safe.tar.zst"));
            command
        };
        let summary = String::from_utf8(redact(&[]).output()?.stdout)?;
        ensure!(summary.contains(&format!("the same as in the input ({})", shape.typos())), "{name}: {summary}");
        let mut unpack = Command::new("zstd");
        unpack.arg("-t").arg(&bundle);
        let [floor, costs @ ..] = measure(
            [&mut unpack, &mut inquest("analyze", &bundle), &mut redact(&[]), &mut redact(&["--anonymize"])],
            3,
        )?;
        let cell = |Cost { cpu_seconds, mebibytes, .. }| {
            format!("{cpu_seconds:.2} s ({:.0}x), {mebibytes} MiB", cpu_seconds / floor.cpu_seconds)
        };
        println!("| {name} | {megabytes} MB | {:.2} s | {} |", floor.cpu_seconds, costs.map(cell).join(" | "));
    }
    Ok(())
}
