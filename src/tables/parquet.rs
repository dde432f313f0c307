//! The tables as Parquet files, in the folders that Hive-style partitioning expects.

use std::io::Write;
use std::path::PathBuf;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use polars::prelude::*;
use polars_io::parquet::write::ParquetWriter;

use super::{History, TABLES, captures};
use crate::input::reread::Sources;
use crate::model::clock;

/// What readers take for a null in a folder's name.
const NO_VALUE: &str = "__HIVE_DEFAULT_PARTITION__";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// One table at one snapshot.
pub struct ParquetPart {
    /// `TABLE/cluster=NAME/date=DAY/TIME.parquet`
    pub path: PathBuf,
    data: DataFrame,
}

pub fn parts<'a>(histories: &'a [History], sources: Sources<'a>) -> impl Iterator<Item = anyhow::Result<ParquetPart>> {
    captures(histories, sources).flat_map(|capture| {
        let place = place_in_table(capture.name, capture.cluster.at);
        TABLES.iter().map(move |table| {
            // BigQuery refuses a column that is also a partition key, and `latest` would not stay true as files are added.
            let data = (table.build)(&capture)?.into_data()?.drop_many(["cluster", "latest"]);
            Ok(ParquetPart { path: [table.name, &place].iter().collect(), data: in_utc(data)? })
        })
    })
}

/// The paths that [`parts`] will have, without building a table.
pub fn paths(histories: &[History]) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for history in histories {
        for snapshot in history.snapshots {
            let place = place_in_table(&history.name, snapshot.at);
            paths.extend(TABLES.iter().map(|table| PathBuf::from(table.name).join(&place)));
        }
    }
    paths
}

fn place_in_table(cluster: &str, at: Option<jiff::Timestamp>) -> String {
    let date = at.map_or(NO_VALUE.into(), |at| at.strftime("%Y-%m-%d").to_string());
    let file = at.map_or("undated".into(), clock::folder_name);
    format!("cluster={}/date={date}/{file}.parquet", utf8_percent_encode(cluster, ESCAPED))
}

/// Without a zone, other tools take a time for local.
fn in_utc(data: DataFrame) -> PolarsResult<DataFrame> {
    let zoned = |column: Column| match column.datetime() {
        Ok(times) => times.physical().clone().into_datetime(TimeUnit::Microseconds, Some(TimeZone::UTC)).into_column(),
        Err(_) => column,
    };
    DataFrame::new_infer_height(data.into_columns().into_iter().map(zoned).collect())
}

impl ParquetPart {
    pub fn rows(&self) -> usize {
        self.data.height()
    }

    pub fn write(mut self, out: &mut (dyn Write + Send)) -> anyhow::Result<()> {
        ParquetWriter::new(out).finish(&mut self.data)?;
        Ok(())
    }
}
