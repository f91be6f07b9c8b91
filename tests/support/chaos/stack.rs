//! A Compose stack of the test's own, with two servers and two workers. It goes when it is dropped.

use std::process::Command;

use sqlx::PgPool;
use sqlx::postgres::PgPoolOptions;

use crate::support::{Image, eventually, output_of, repository, run, text};

/// It is every secret of a stack that publishes no port.
pub const SECRET: &str = "a-secret-that-no-log-may-show";

pub struct Stack {
    project: String,
    image: Image,
}

pub fn docker(arguments: &[&str]) -> String {
    output_of("docker", arguments).trim().into()
}

impl Stack {
    pub fn start() -> Self {
        let stack = Self {
            project: format!("proofhouse-chaos-{}", std::process::id()),
            image: Image::named("stack"),
        };
        output_of(
            text(&repository("deploy/stack-images")),
            &[env!("CARGO_BIN_EXE_proofhouse"), &stack.image.0],
        );
        let (status, output) =
            stack.compose(&["up", "--detach", "--wait", "--scale", "server=2", "--scale", "worker=2"]);
        assert_eq!(status, 0, "{output}");
        stack
    }

    fn compose(&self, arguments: &[&str]) -> (i32, String) {
        let mut compose = Command::new(repository("target/conda/bin/docker-compose"));
        compose.current_dir(repository("")).args([
            "--project-name",
            &self.project,
            "--env-file",
            "/dev/null",
        ]);
        compose.args(["--file", "docker-compose.yml", "--file", "tests/support/chaos/stack.yml"]);
        compose.envs(["POSTGRES_PASSWORD", "REDIS_PASSWORD", "S3_SECRET"].map(|name| (name, SECRET)));
        compose
            .env("PROOFHOUSE_STACK_IMAGE", &self.image.0)
            .env("CATALOG_FOLDER", "./tests/controls/catalog");
        run(compose.args(arguments))
    }

    /// The ids of a service's containers, running or not.
    pub fn all(&self, service: &str) -> Vec<String> {
        let [project, service] = [("project", &*self.project), ("service", service)]
            .map(|(name, value)| format!("label=com.docker.compose.{name}={value}"));
        docker(&["ps", "--all", "--quiet", "--filter", &project, "--filter", &service])
            .lines()
            .map(Into::into)
            .collect()
    }

    pub fn only(&self, service: &str) -> String {
        self.all(service).remove(0)
    }

    pub fn network(&self) -> String {
        format!("{}_default", self.project)
    }

    pub fn shell(&self, service: &str, script: &str) -> String {
        docker(&["exec", &self.only(service), "sh", "-ec", script])
    }

    pub fn servers(&self) -> Vec<String> {
        self.all("server").iter().map(|server| format!("http://{}:8080", address(server))).collect()
    }

    /// A restart can change its address.
    pub async fn database(&self) -> PgPool {
        let url = format!("postgres://proofhouse:{SECRET}@{}/proofhouse", address(&self.only("postgres")));
        eventually("Postgres answers", async || PgPoolOptions::new().connect(&url).await.ok()).await
    }

    /// What the servers and workers have logged.
    pub fn log(&self) -> String {
        self.compose(&["logs", "--no-log-prefix", "server", "worker"]).1
    }

    /// Those of steps, running or not.
    pub fn step_containers(&self) -> Vec<String> {
        let owners =
            self.shell("disk", r#"for home in /data/worker-*; do echo "$(cat $home/id):$home"; done"#);
        let of = |owner| {
            docker(&["ps", "--all", "--quiet", "--filter", &format!("label=proofhouse.owner={owner}")])
        };
        owners.lines().flat_map(|owner| Vec::from_iter(of(owner).lines().map(Into::into))).collect()
    }
}

fn address(container: &str) -> String {
    docker(&["inspect", "--format", "{{range .NetworkSettings.Networks}}{{.IPAddress}}{{end}}", container])
}

impl Drop for Stack {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.compose(&["logs", "--tail", "60"]).1);
        }
        // This has the workers remove their containers.
        self.compose(&["kill", "--signal", "INT", "worker"]);
        self.compose(&["down", "--volumes", "--timeout", "5"]);
    }
}
