use std::sync::Arc;
use std::time::Duration;

use super::Settings;
use super::client::Client;
use crate::services::Service;

/// How often to see whether a postponed task or report has come due.
pub const TICK: Duration = Duration::from_secs(1);

pub struct Checks<'a> {
    pub service: &'a Arc<Service>,
    pub settings: &'a Settings,
    pub client: Client<'a>,
}
