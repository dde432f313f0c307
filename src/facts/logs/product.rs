//! Lists the servers, such as PostgreSQL, whose messages and drivers are known.

use serde::Deserialize;

use crate::facts::pulls::base_name;
use crate::model::{Container, Pod};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Product {
    MySql,
    Postgres,
    Redis,
    MongoDb,
    Kafka,
    RabbitMq,
}

/// Its name, its usual port, and the words by which its images and drivers go.
const TABLE: [(Product, &str, u32, &[&str]); 6] = [
    (Product::MySql, "MySQL", 3306, &["mysql", "mariadb"]),
    (Product::Postgres, "PostgreSQL", 5432, &["postgres", "psycopg", "npgsql", "pgx", "spilo", "timescaledb"]),
    (Product::Redis, "Redis", 6379, &["redis", "valkey", "jedis", "lettuce"]),
    (Product::MongoDb, "MongoDB", 27017, &["mongo"]),
    (Product::Kafka, "Kafka", 9092, &["kafka"]),
    (Product::RabbitMq, "RabbitMQ", 5672, &["rabbitmq", "amqp"]),
];

/// Whether an image is a client of the product that it is named after.
pub fn is_companion(image: &str) -> bool {
    const WORDS: [&str; 9] =
        ["exporter", "operator", "client", "backup", "admin", "-ui", "connect", "express", "commander"];
    WORDS.iter().any(|word| image.contains(word))
}

impl Product {
    pub fn name(self) -> &'static str {
        TABLE[self as usize].1
    }

    pub fn port(self) -> u32 {
        TABLE[self as usize].2
    }

    /// The product whose driver a line names.
    pub fn named_in(line: &str) -> Option<Self> {
        let line = line.to_ascii_lowercase();
        TABLE.iter().find(|(.., words)| words.iter().any(|word| line.contains(word))).map(|(product, ..)| *product)
    }

    pub fn runs_in_pod(self, pod: &Pod) -> bool {
        pod.spec.containers.iter().any(|container| self.runs_in(container))
    }

    pub fn runs_in(self, container: &Container) -> bool {
        let image = base_name(&container.image);
        container.ports.iter().any(|port| port.container_port == self.port())
            || Self::named_in(image) == Some(self) && !is_companion(image)
    }
}
