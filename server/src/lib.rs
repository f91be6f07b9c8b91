//! The service's front. [`services`] does the work, and the other four folders are doors onto it.
//!
//! It never touches Docker, and never runs what was submitted.

pub mod github;

mod doors;
mod http;
mod mail;
mod pages;
mod services;

pub use doors::Doors;
pub use mail::Smtp;
pub use pages::page_patterns;
pub use services::{
    Access, AccountLimits, Housekeeping, Remote, Schedule, Service, Settings, Source, Upload,
};
