//! Logs and traces.

use std::io::IsTerminal;

use anyhow::Result;
use clap::{Args, ValueEnum};
use opentelemetry::trace::TracerProvider;
use opentelemetry_otlp::{SpanExporter, WithExportConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::SdkTracerProvider;
use proofhouse_queue::TRACE_TARGET;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;
use tracing_subscriber::{EnvFilter, Layer};

use crate::options::base_url;

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum LogFormat {
    #[default]
    Text,
    Json,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Logs and traces")]
pub struct TelemetryOptions {
    /// How to write the log, on standard error
    #[arg(long, default_value = "text", value_name = "FORMAT")]
    log_format: LogFormat,
    /// Export traces by OTLP over HTTP, such as to http://collector:4318
    #[arg(long, value_name = "URL", value_parser = base_url)]
    otlp_endpoint: Option<String>,
}

/// Sends the last spans when it is dropped.
pub struct Telemetry {
    pub logs_json: bool,
    traces: Option<SdkTracerProvider>,
}

impl TelemetryOptions {
    /// `role` is `None` for a command that is no service, which logs only what goes wrong.
    pub fn start(&self, role: Option<&str>) -> Result<Telemetry> {
        let usual = if role.is_some() { "warn,proofhouse=info,sqlx=error" } else { "warn,sqlx=error" };
        let filter = EnvFilter::try_from_env("PROOFHOUSE_LOG").unwrap_or(usual.into());
        // Filters on single layers would lose the event after each of the `enabled!` checks in sqlx.
        let filter = filter.add_directive(format!("{}=info", TRACE_TARGET).parse()?);
        let log = tracing_subscriber::fmt::layer().with_target(false).with_writer(std::io::stderr);
        let log = match self.log_format {
            LogFormat::Text => log.with_ansi(std::io::stderr().is_terminal()).boxed(),
            LogFormat::Json => log.json().flatten_event(true).with_span_list(false).boxed(),
        };
        let traces = self
            .otlp_endpoint
            .as_deref()
            .zip(role)
            .map(|(endpoint, role)| exporting(endpoint, role))
            .transpose()?;
        let spans = traces
            .as_ref()
            .map(|traces| tracing_opentelemetry::layer().with_tracer(traces.tracer("proofhouse")));
        tracing_subscriber::registry().with(log).with(spans).with(filter).init();
        Ok(Telemetry { logs_json: self.log_format == LogFormat::Json, traces })
    }
}

fn exporting(endpoint: &str, role: &str) -> Result<SdkTracerProvider> {
    let exporter =
        SpanExporter::builder().with_http().with_endpoint(format!("{endpoint}/v1/traces")).build()?;
    let resource = Resource::builder().with_service_name(format!("proofhouse-{role}")).build();
    Ok(SdkTracerProvider::builder().with_batch_exporter(exporter).with_resource(resource).build())
}

impl Drop for Telemetry {
    fn drop(&mut self) {
        if let Some(Err(error)) = self.traces.as_ref().map(SdkTracerProvider::shutdown) {
            tracing::warn!("cannot export the last spans: {error}");
        }
    }
}
