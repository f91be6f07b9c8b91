//! Carries a trace from one process to the next, in the rows of the queue.

use std::collections::HashMap;

use opentelemetry::propagation::TextMapPropagator;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use tracing::Span;
use tracing_opentelemetry::OpenTelemetrySpanExt;

/// Of the spans that make up a trace, so that they can be on whatever the log's level.
pub const TRACE_TARGET: &str = "submission_trace";

/// A W3C `traceparent`, or none from a process that exports no traces.
#[derive(Debug)]
pub struct TraceParent(pub Option<String>);

impl TraceParent {
    pub const HEADER: &str = "traceparent";

    pub fn current() -> Self {
        let mut headers = HashMap::new();
        TraceContextPropagator::new().inject_context(&Span::current().context(), &mut headers);
        Self(headers.remove(Self::HEADER))
    }

    /// Makes `span`, which has not been entered yet, a part of this trace.
    pub fn adopt(&self, span: Span) -> Span {
        if let Some(parent) = &self.0 {
            let headers = HashMap::from([(Self::HEADER.to_owned(), parent.clone())]);
            // This fails where no traces are exported.
            let _ = span.set_parent(TraceContextPropagator::new().extract(&headers));
        }
        span
    }
}
