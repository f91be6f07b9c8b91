//! Opens the doors, and keeps the service's background work going.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderValue, header};
use axum::routing::get;
use axum::{Extension, Json, Router, middleware};
use tokio::net::TcpListener;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::set_header::SetResponseHeaderLayer;
use tower_http::trace::TraceLayer;

use crate::github::{self, Webhook};
use crate::http::{self, Requests};
use crate::mail::{Mailer, Smtp};
use crate::pages;
use crate::services::{Access, AccountLimits, Projects, Schedule, Service};

/// How long requests that are under way may delay a shutdown.
const GRACE: Duration = Duration::from_secs(5);
/// For the bodies that are read into memory. Uploads and webhooks are streamed.
const MAX_SMALL_BODY: usize = 64 << 10;
/// Nothing is loaded from another host, and nothing that stands in a page is run.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
    connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

/// How the service and the world reach each other.
#[derive(Default)]
pub struct Doors {
    /// With no slash at the end.
    pub public_url: Option<String>,
    pub limits: Option<AccountLimits>,
    /// With none, there is no webhook.
    pub webhook_secret: Option<String>,
    pub github: Option<Arc<github::Settings>>,
    /// With none, mail waits.
    pub smtp: Option<Smtp>,
    /// A private folder of `<project>/project.yaml` files.
    pub contacts: Option<PathBuf>,
}

impl Doors {
    pub fn access(&self) -> Access {
        let releases = self.github.clone().map(|settings| Box::new(settings) as _);
        Access {
            public_url: self.public_url.clone(),
            limits: self.limits,
            sends_mail: self.smtp.is_some(),
            releases,
        }
    }

    /// Answers requests, and keeps the catalog and the verdicts up to date.
    pub async fn serve(
        &self,
        service: Arc<Service>,
        listener: TcpListener,
        schedule: Schedule,
    ) -> anyhow::Result<()> {
        let projects = Projects { service: &service, contacts: self.contacts.as_deref() };
        let mailer = Mailer { service: &service, smtp: self.smtp.as_ref(), projects };
        let stop = &service.stop;
        tokio::select! {
            () = http::serve(listener, self.router(service.clone()), stop) => Ok(()),
            never = github::keep_checking(&service, self.github.as_deref()) => never,
            never = projects.keep_holds(schedule.sync_every) => never,
            never = mailer.keep_mailing() => never,
            never = service.keep_syncing(schedule) => never,
            never = service.keep_verdicts_current(schedule) => never,
            never = service.keep_feeding() => never,
            never = service.keep_house(schedule.housekeeping) => never,
            () = async { stop.cancelled().await; tokio::time::sleep(GRACE).await } => Ok(()),
        }
    }

    fn router(&self, service: Arc<Service>) -> Router {
        let repository = self.github.as_ref().map(|github| github.repository.clone());
        let webhook = Webhook { secret: self.webhook_secret.clone(), repository };
        let (api, mut description) = http::routes().merge(webhook.routes()).split_for_parts();
        http::complete(&mut description);
        let description = serde_json::to_value(description).expect("the description is JSON");
        let always =
            |name, value| SetResponseHeaderLayer::if_not_present(name, HeaderValue::from_static(value));
        api.merge(pages::router())
            .route("/openapi.json", get(Json(description)))
            .layer(CatchPanicLayer::new())
            .layer(middleware::map_response(http::from_plain_error))
            .layer(middleware::from_fn_with_state(service.clone(), pages::problems_as_pages))
            .layer(middleware::from_fn_with_state(service.clone(), http::admit))
            // Logs and messages hold what a proof printed, which a browser must never take for a page.
            .layer(always(header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
            .layer(always(header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY))
            .layer(always(header::REFERRER_POLICY, "same-origin"))
            .layer(always(header::CACHE_CONTROL, "no-store"))
            .layer(middleware::from_fn(http::measure))
            .layer(Extension(Requests::default()))
            .layer(DefaultBodyLimit::max(MAX_SMALL_BODY))
            .layer(TraceLayer::new_for_http().on_failure(()))
            .with_state(service)
    }
}
