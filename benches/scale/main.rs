//! Time and memory on generated clusters, as a ratio to `zstd -t` of the same file.
//!
//! `cargo bench --no-default-features -- [PART...]`, of `size`, `json`, `largest`, `threads`, `growth`, `transcript`,
//! `logs`, `grep`, `series`, `start`, `each`, `commands`, `redact`, and `outages` or the names of some. It needs the `zstd`
//! program, and `grep` needs `rg`.
//! `INQUEST_BENCH_BINARY` measures another build.

mod commands;
mod each;
mod generate;
mod objects;
mod outage;
mod pastes;
mod redact;
mod series;
mod transcript;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, ensure};
use generate::{Shape, Syntax};
use outage::{OUTAGES, Outage};
use serde_json::Value;
use wait4::Wait4;

const INQUEST: &str = env!("CARGO_BIN_EXE_inquest");
const RUNS: usize = 9;

struct Cost {
    seconds: f64,
    /// On all cores together.
    cpu_seconds: f64,
    mebibytes: u64,
}

fn run(command: &mut Command) -> anyhow::Result<Cost> {
    let start = Instant::now();
    let child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    let used = child.with_context(|| format!("cannot run {command:?}"))?.wait4()?;
    ensure!(used.status.success(), "{command:?} failed");
    let cpu_seconds = (used.rusage.utime + used.rusage.stime).as_secs_f64();
    Ok(Cost { seconds: start.elapsed().as_secs_f64(), cpu_seconds, mebibytes: used.rusage.maxrss >> 20 })
}

/// Each command's run with the median time. They take turns, so that a busy spell of the machine slows them alike.
fn measure<const N: usize>(mut commands: [&mut Command; N], runs: usize) -> anyhow::Result<[Cost; N]> {
    let mut costs = [const { Vec::new() }; N];
    for _ in 0..runs {
        for (command, costs) in commands.iter_mut().zip(&mut costs) {
            costs.push(run(command)?);
        }
    }
    Ok(costs.map(|mut costs| {
        costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        costs.swap_remove(runs / 2)
    }))
}

fn inquest(verb: &str, bundle: &Path) -> Command {
    let mut command = Command::new(std::env::var_os("INQUEST_BENCH_BINARY").unwrap_or(INQUEST.into()));
    command.arg(verb).arg(bundle);
    command
}

/// Writes the bundle and checks that the findings are exactly the planted typos.
fn prepare(shape: Shape, folder: &Path) -> anyhow::Result<(PathBuf, u64)> {
    let bundle = folder.join("bundle.tar.zst");
    let size = generate::bundle(shape, &bundle)?;
    let printed = String::from_utf8(inquest("analyze", &bundle).args(["--format", "json"]).output()?.stdout)?;
    let (found, typos) =
        (printed.matches("\"code\": ").count(), printed.matches("\"code\": \"service.selector-typo\"").count());
    ensure!(
        found == typos && typos == shape.typos(),
        "{found} findings with {typos} typos, for {} planted",
        shape.typos()
    );
    Ok((bundle, size / 1_000_000))
}

fn ratios(shapes: &[(&str, Shape)], folder: &Path) -> anyhow::Result<()> {
    println!("\n| Input | Unpacked | `zstd -t` | `analyze` | Ratio | Peak memory |\n|---|---|---|---|---|---|");
    for (name, shape) in shapes {
        let (bundle, megabytes) = prepare(*shape, folder)?;
        let [Cost { seconds: floor, .. }, Cost { seconds, mebibytes, .. }] =
            measure([Command::new("zstd").arg("-t").arg(&bundle), &mut inquest("analyze", &bundle)], RUNS)?;
        println!(
            "| {name} | {megabytes} MB | {floor:.2} s | {seconds:.2} s | {:.1}x | {mebibytes} MiB |",
            seconds / floor
        );
    }
    Ok(())
}

fn threads(folder: &Path) -> anyhow::Result<()> {
    let (bundle, _) = prepare(Shape::of(15_000), folder)?;
    println!("\n| 15,000 pods | Time | Peak memory |\n|---|---|---|");
    let baseline = run(Command::new(std::env::current_exe()?).arg("--plain-serde-yaml").arg(&bundle))?;
    println!(
        "| `serde_yaml` on each whole file, parsing only | {:.2} s | {} MiB |",
        baseline.seconds, baseline.mebibytes
    );
    let cores = std::thread::available_parallelism()?.get();
    for threads in (0..).map(|power| 1 << power).take_while(|&threads| threads <= cores) {
        let [cost] = measure([inquest("analyze", &bundle).arg(format!("--threads={threads}"))], RUNS)?;
        println!("| `analyze --threads {threads}` | {:.2} s | {} MiB |", cost.seconds, cost.mebibytes);
    }
    Ok(())
}

fn parse_plainly(bundle: &str) -> anyhow::Result<()> {
    for entry in tar::Archive::new(zstd::Decoder::new(std::fs::File::open(bundle)?)?).entries()? {
        std::hint::black_box(serde_yaml::from_reader::<_, serde_yaml::Value>(entry?)?);
    }
    Ok(())
}

/// The costs of `analyze`, `timeline` and `report`.
fn views(input: &Path, folder: &Path) -> anyhow::Result<[Cost; 3]> {
    let [mut analyze, mut timeline, mut report] = ["analyze", "timeline", "report"].map(|verb| inquest(verb, input));
    measure([&mut analyze, &mut timeline, report.args(["--force", "-o"]).arg(folder.join("report.html"))], 3)
}

/// Each input at a quarter of its size and at full size. Linear growth takes four times as long.
fn growth(folder: &Path) -> anyhow::Result<()> {
    type Scaled = fn(usize) -> Shape;
    let cases: [(&str, Scaled); 5] = [
        ("JSON, 16,000 pods", |n| Shape { syntax: Syntax::IndentedJson, ..Shape::of(4000 * n) }),
        ("8,000 broken Services in one namespace", |n| Shape {
            one_namespace: true,
            typo_every: 1,
            ..Shape::of(4000 * n)
        }),
        ("1,000,000 events", |n| Shape { events: 250_000 * n, ..Shape::of(1000) }),
        ("60 snapshots of 1,000 pods", |n| Shape { snapshots: 15 * n, ..Shape::of(1000) }),
        ("A log of 16,000,000 lines", |n| Shape { log_lines: 4_000_000 * n, ..Shape::of(100) }),
    ];
    println!("\n| Input | `analyze` | `timeline` | `report` |\n|---|---|---|---|");
    for (name, shape) in cases {
        let costs = |scale: usize| views(&prepare(shape(scale), folder)?.0, folder);
        let cell = |(quarter, full): (Cost, Cost)| {
            format!("{:.1} s ({:.1}x), {} MiB", full.seconds, full.seconds / quarter.seconds, full.mebibytes)
        };
        println!("| {name} | {} |", costs(1)?.into_iter().zip(costs(4)?).map(cell).collect::<Vec<_>>().join(" | "));
    }
    Ok(())
}

fn analysis(input: &Path) -> anyhow::Result<Value> {
    Ok(serde_json::from_slice(&inquest("analyze", input).args(["--format", "json"]).output()?.stdout)?)
}

/// Each outage at two sizes. Linear growth takes four times the CPU.
fn outages(outages: &[(Outage, &str, &str, &str)], folder: &Path) -> anyhow::Result<()> {
    println!(
        "\n| CPU at 12,000 pods, against 3,000 | `analyze` | `timeline` | `report` | Lines |\n|---|---|---|---|---|"
    );
    for (_, name, about, code) in outages {
        let [small, large] = ["small", "large"].map(|size| folder.join(format!("{name}-{size}")));
        // In a process of its own, because a child's peak memory starts at its parent's.
        for (pods, folder) in [("3000", &small), ("12000", &large)] {
            run(Command::new(std::env::current_exe()?).args(["--write-outage", name, pods]).arg(folder))?;
        }
        let is_expected = |finding: &Value| finding["code"].as_str().is_some_and(|found| found.starts_with(code));
        let is_found =
            analysis(&small)?["findings"].as_array().is_some_and(|findings| findings.iter().any(is_expected));
        ensure!(is_found, "{name} gives no finding of {code}");
        let lines = inquest("analyze", &large).output()?.stdout.iter().filter(|&&byte| byte == b'\n').count();
        let cell = |(quarter, full): (Cost, Cost)| {
            format!(
                "{:.2} s ({:.1}x), {} MiB",
                full.cpu_seconds,
                full.cpu_seconds / quarter.cpu_seconds,
                full.mebibytes
            )
        };
        let cells: Vec<_> = views(&small, folder)?.into_iter().zip(views(&large, folder)?).map(cell).collect();
        println!("| {about} (`{name}`) | {} | {lines} |", cells.join(" | "));
    }
    Ok(())
}

fn transcripts(folder: &Path) -> anyhow::Result<()> {
    println!("\n| Transcript | Size | `analyze` | CPU | Peak memory |\n|---|---|---|---|---|");
    for pods in [600, 2400] {
        let (path, text) = (folder.join("session.txt"), transcript::of(pods)?);
        std::fs::write(&path, &text)?;
        ensure!(analysis(&path)?["objects"]["Pod"] == pods, "the transcript's {pods} pods were not all read");
        let [Cost { seconds, cpu_seconds, mebibytes }] = measure([&mut inquest("analyze", &path)], RUNS)?;
        println!(
            "| {pods} pods | {:.1} MB | {seconds:.2} s | {cpu_seconds:.2} s | {mebibytes} MiB |",
            text.len() as f64 / 1e6
        );
    }
    paste_shapes(folder)
}

/// Each shape of paste at two sizes. The difference in memory leaves out what every run takes.
fn paste_shapes(folder: &Path) -> anyhow::Result<()> {
    const SIZE: usize = 20 << 20;
    println!("\n| Paste | CPU at 20 MiB | CPU at 40 MiB | Peak memory at 40 MiB | Memory for each further byte |");
    println!("|---|---|---|---|---|");
    let (half, whole) = (folder.join("half.txt"), folder.join("whole.txt"));
    for shape in &pastes::SHAPES {
        std::fs::write(&half, shape.text(SIZE))?;
        std::fs::write(&whole, shape.text(2 * SIZE))?;
        let [small, large] = measure([&mut inquest("analyze", &half), &mut inquest("analyze", &whole)], 1)?;
        let growth = (large.mebibytes.saturating_sub(small.mebibytes) << 20) as f64 / SIZE as f64;
        println!(
            "| {} | {:.2} s | {:.2} s | {} MiB | {growth:.1} |",
            shape.name, small.cpu_seconds, large.cpu_seconds, large.mebibytes
        );
    }
    Ok(())
}

/// One log at two sizes, on one thread. Its memory should not grow.
fn logs(folder: &Path) -> anyhow::Result<()> {
    println!("\n| One log | `zstd -t` | `analyze`, CPU | For each core | Peak memory |\n|---|---|---|---|---|");
    for log_lines in [4_000_000, 16_000_000] {
        let (bundle, megabytes) = prepare(Shape { log_lines, ..Shape::of(100) }, folder)?;
        let [Cost { seconds: floor, .. }, Cost { cpu_seconds, mebibytes, .. }] =
            measure([Command::new("zstd").arg("-t").arg(&bundle), inquest("analyze", &bundle).arg("--threads=1")], 3)?;
        let rate = megabytes as f64 / cpu_seconds;
        println!("| {megabytes} MB | {floor:.2} s | {cpu_seconds:.2} s | {rate:.0} MB/s | {mebibytes} MiB |");
    }
    Ok(())
}

/// A search of 1 GB of logs, against the pipe that a person would use otherwise.
fn grep(folder: &Path) -> anyhow::Result<()> {
    const LINES: usize = 14_500_000;
    let (bundle, megabytes) = prepare(Shape { log_lines: LINES, ..Shape::of(100) }, folder)?;
    println!("\n| Pattern, in {megabytes} MB | Lines | `zstd -dc \\| rg` | `logs --grep` | Ratio | Peak memory |");
    println!("|---|---|---|---|---|---|");
    for (pattern, lines) in
        [("007000000 level", 1), ("items/976 status=2..", LINES / 977), ("(?i)refused|timed? ?out", 0)]
    {
        let (mut search, mut pipe) = (inquest("logs", &bundle), Command::new("sh"));
        let found = search.args(["--grep", pattern]).output()?.stdout.iter().filter(|&&byte| byte == b'\n').count();
        ensure!(found == lines, "{pattern} found {found} lines, and {lines} were planted");
        // rg exits with 1 when nothing matches.
        pipe.args(["-c", r#"zstd -dc "$1" | rg -a -e "$2"; [ $? -le 1 ]"#, "sh"]).arg(&bundle).arg(pattern);
        let [Cost { seconds: floor, .. }, Cost { seconds, mebibytes, .. }] = measure([&mut pipe, &mut search], 5)?;
        let (pattern, ratio) = (pattern.replace('|', "\\|"), seconds / floor);
        println!("| `{pattern}` | {lines} | {floor:.2} s | {seconds:.2} s | {ratio:.2}x | {mebibytes} MiB |");
    }
    Ok(())
}

/// What an answer of Prometheus adds to a cluster.
fn metrics(folder: &Path) -> anyhow::Result<()> {
    const CAPTURED: i64 = 1_788_523_200;
    let shape = Shape::of(2000);
    let (bundle, answer) = (folder.join("bundle.tar.zst"), folder.join("range.json"));
    generate::bundle(shape, &bundle)?;
    let of_pod =
        |pod: usize| (format!("team-{}", pod / 60), format!("{}-rs-{}", generate::app_name(pod / 2), pod % 2 + 1));
    series::write(&(0..shape.pods).map(of_pod).collect::<Vec<_>>(), CAPTURED, &answer)?;
    let printed =
        String::from_utf8(inquest("analyze", &bundle).arg(&answer).args(["--format", "json"]).output()?.stdout)?;
    let (found, slow) =
        (printed.matches("\"code\": \"metric.").count(), printed.matches("\"code\": \"metric.slow\"").count());
    ensure!((found, slow) == (1, 1), "{found} findings from the series, for one slow workload");
    let [without, with] = measure([&mut inquest("analyze", &bundle), inquest("analyze", &bundle).arg(&answer)], RUNS)?;
    println!("\n| Series beside 2,000 pods | Size | Added time | Added CPU | Peak memory |\n|---|---|---|---|---|");
    println!(
        "| {} of {} points | {} MB | {:.2} s | {:.2} s | {} MiB |",
        series::SERIES,
        series::POINTS,
        answer.metadata()?.len() / 1_000_000,
        with.seconds - without.seconds,
        with.cpu_seconds - without.cpu_seconds,
        with.mebibytes
    );
    Ok(())
}

/// The cost of starting, most of which is to index the catalogue.
fn start(folder: &Path) -> anyhow::Result<()> {
    let path = folder.join("ticket.txt");
    std::fs::write(&path, transcript::TICKET)?;
    ensure!(analysis(&path)?["findings"][0]["reason"] == "dns-loop", "the ticket's known failure was not found");
    let [Cost { seconds, cpu_seconds, mebibytes }] = measure([&mut inquest("analyze", &path)], 5 * RUNS)?;
    println!("\n| Start-up | `analyze` | CPU | Peak memory |\n|---|---|---|---|");
    println!("| A small paste | {:.0} ms | {:.0} ms | {mebibytes} MiB |", seconds * 1e3, cpu_seconds * 1e3);
    Ok(())
}

fn main() -> anyhow::Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let [flag, bundle] = &arguments[..]
        && flag == "--plain-serde-yaml"
    {
        return parse_plainly(bundle);
    }
    if let [flag, name, pods, folder] = &arguments[..]
        && flag == "--write-outage"
    {
        let (outage, ..) = OUTAGES.into_iter().find(|(_, own, ..)| own == name).context("no such outage")?;
        return Ok(outage::write(outage, pods.parse()?, Path::new(folder))?);
    }
    // `cargo test --all-targets` runs this too, without the flag.
    if !arguments.iter().any(|argument| argument == "--bench") {
        return Ok(());
    }
    let wants = |part: &str| arguments.len() == 1 || arguments.iter().any(|argument| argument == part);
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let sizes = [
        ("size", "15,000 pods", Shape::of(15_000)),
        ("size", "15,000 pods in one namespace", Shape { one_namespace: true, ..Shape::of(15_000) }),
        ("json", "15,000 pods, kubectl's JSON", Shape { syntax: Syntax::IndentedJson, ..Shape::of(15_000) }),
        ("json", "15,000 pods, compact JSON", Shape { syntax: Syntax::CompactJson, ..Shape::of(15_000) }),
        ("largest", "150,000 pods", Shape::of(150_000)),
    ];
    let sizes: Vec<_> =
        sizes.into_iter().filter(|(part, ..)| wants(part)).map(|(_, name, shape)| (name, shape)).collect();
    if !sizes.is_empty() {
        ratios(&sizes, folder.path())?;
    }
    if wants("threads") {
        threads(folder.path())?;
    }
    if wants("growth") {
        growth(folder.path())?;
    }
    let wanted: Vec<_> = OUTAGES.into_iter().filter(|(_, name, ..)| wants("outages") || wants(name)).collect();
    if !wanted.is_empty() {
        outages(&wanted, folder.path())?;
    }
    if wants("logs") {
        logs(folder.path())?;
    }
    if wants("commands") {
        commands::measure_all(folder.path())?;
    }
    if wants("each") {
        each::measure_all(folder.path())?;
    }
    if wants("redact") {
        redact::measure_all(folder.path())?;
    }
    if wants("grep") {
        grep(folder.path())?;
    }
    if wants("series") {
        metrics(folder.path())?;
    }
    if wants("start") {
        start(folder.path())?;
    }
    if wants("transcript") {
        transcripts(folder.path())?;
    }
    Ok(())
}
