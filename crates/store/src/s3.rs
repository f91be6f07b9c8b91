//! The clients for a bucket.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey, resolve_bucket_region};
use object_store::prefix::PrefixStore;
use object_store::{ClientConfigKey, ClientOptions, ObjectStore, RetryConfig};

/// Callers know better whether to wait out a longer outage, or to give up.
const RETRYING: Duration = Duration::from_secs(5);
/// A blob can have gigabytes, so it is silence that ends a request.
const SILENCE: &str = "30s";
/// Sending counts as silence, and a part of 10 MiB can take minutes on a slow link.
const SILENCE_WHILE_SENDING: &str = "15m";

/// One for all but large writes, and one for those. `location` is `bucket/prefix`.
pub async fn clients(location: &str) -> Result<[Arc<dyn ObjectStore>; 2]> {
    let (bucket, prefix) = location.split_once('/').unwrap_or((location, ""));
    let mut builder = AmazonS3Builder::from_env()
        .with_bucket_name(bucket)
        .with_retry(RetryConfig { retry_timeout: RETRYING, ..RetryConfig::default() })
        .with_config(AmazonS3ConfigKey::Client(ClientConfigKey::Timeout), "1h");
    let has = |key| builder.get_config_value(&key).is_some();
    ensure!(
        std::env::var_os("AWS_PROFILE").is_none() || has(AmazonS3ConfigKey::AccessKeyId),
        "AWS_PROFILE is not read; set that profile's keys with `eval \"$(aws configure export-credentials --format env)\"`"
    );
    let places = [AmazonS3ConfigKey::Region, AmazonS3ConfigKey::Endpoint, AmazonS3ConfigKey::S3Endpoint];
    if !places.into_iter().any(has) {
        let region = resolve_bucket_region(bucket, &ClientOptions::new()).await;
        builder = builder.with_region(
            region.with_context(|| format!("cannot find the region of {bucket}; set AWS_REGION"))?,
        );
    }
    let client = |silence: &str| {
        let bucket =
            builder.clone().with_config(AmazonS3ConfigKey::Client(ClientConfigKey::ReadTimeout), silence);
        anyhow::Ok(Arc::new(PrefixStore::new(bucket.build()?, prefix)) as Arc<dyn ObjectStore>)
    };
    Ok([client(SILENCE)?, client(SILENCE_WHILE_SENDING)?])
}
