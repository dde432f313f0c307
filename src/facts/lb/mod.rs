//! Works out which controller serves each LoadBalancer Service. To add a controller, write a file here and list it in
//! `controller.rs`.

pub mod aws;
pub mod cilium;
pub mod cloud;
mod context;
mod controller;
mod decision;
mod install;
pub mod kube_vip;
pub mod local;
pub mod metallb;
pub mod nodes;
pub mod others;
pub mod providers;
mod service;
pub mod service_lb;

pub use context::{LbContext, addresses, node_address, wants_address};
pub use controller::{Controller, detect, serving, takers};
pub use decision::{ControllerInfo, Decision, Decline, LbController};
pub use install::{Install, Version};
pub use service::LbService;
