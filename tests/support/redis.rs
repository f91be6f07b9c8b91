use std::process::{Command, Stdio};

use tempfile::TempDir;

use super::{Process, eventually, text};

/// A Redis that only a Unix socket reaches.
pub struct Redis {
    pub process: Process,
    /// For a server or a worker.
    pub flag: String,
    _folder: TempDir,
}

impl Redis {
    pub async fn start() -> Self {
        let folder = TempDir::new().unwrap();
        let (socket, mut redis) = (folder.path().join("redis"), Command::new("redis-server"));
        let process = Process::start(
            redis.args(["--port", "0", "--save", "", "--unixsocket", text(&socket)]).stdout(Stdio::null()),
        );
        eventually("Redis listens", async || socket.exists().then_some(())).await;
        Self { process, flag: format!("--redis-url=redis+unix://{}", socket.display()), _folder: folder }
    }
}
