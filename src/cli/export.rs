//! `inquest export` writes the tables of the inputs to files, for other tools to read.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;

use super::config::ConfigArgs;
use super::files::ForceArgs;
use super::fleet::Fleet;
use super::input_args::InputArgs;
use super::output;
use crate::tables::parquet;
use crate::wording::words::count;

/// Write the tables as Parquet, partitioned by cluster and capture date
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  inquest export bundle.tar.zst -o lake
  inquest export bundles/*.tar.zst -o lake
  duckdb -c \"SELECT cluster, code, count(*) FROM 'lake/findings/**/*.parquet' GROUP BY ALL\"")]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    /// The folder to add to; a snapshot that is there already needs --force
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    force: ForceArgs,
    #[command(flatten)]
    config: ConfigArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let InputArgs { paths, choice, limits } = &self.input;
        let fleet = Fleet::load(paths, choice, limits)?;
        let (histories, mut files, mut rows) = (fleet.histories(self.config.rules()?)?, 0, 0);
        let writer = self.force.writer([&self.input.files()[..], &self.config.get()?.files].concat()).shared();
        parquet::paths(&histories).iter().try_for_each(|path| writer.check_free(&self.output.join(path)))?;
        // Two inputs may hold the same snapshot, and then its files are written twice.
        let writer = writer.updating();
        for part in parquet::parts(&histories, fleet.loaded.sources()) {
            let part = part?;
            let path = self.output.join(&part.path);
            let folder = path.parent().unwrap_or(&self.output);
            std::fs::create_dir_all(folder)
                .with_context(|| format!("cannot make {}; choose another -o", folder.display()))?;
            (files, rows) = (files + 1, rows + part.rows());
            writer.write(&path, |out| part.write(out))?;
        }
        output::note(format_args!(
            "wrote {} in {} under {}",
            count(rows, "row"),
            count(files, "file"),
            self.output.display()
        ));
        Ok(ExitCode::SUCCESS)
    }
}
