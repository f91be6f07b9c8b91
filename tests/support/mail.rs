//! A real SMTP server, and GnuPG.

use std::io::Write;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::Command;

use mail_parser::{MessageParser, MimeHeaders};
use tempfile::{NamedTempFile, TempDir};

use super::{Process, Tree, eventually, output_of, text};

/// It takes mail only after STARTTLS, of up to 1 MB, and only for addresses in ASCII.
pub struct MailServer {
    process: Option<Process>,
    address: SocketAddr,
    folder: TempDir,
}

#[derive(Debug)]
pub struct Mail {
    pub raw: String,
    /// Those of the envelope.
    pub recipients: Vec<String>,
    pub subject: String,
    pub text: String,
    pub attachments: Tree,
}

impl Mail {
    pub fn parse(raw: &str) -> Self {
        let message = MessageParser::default().parse(raw).unwrap();
        let named = message
            .attachments()
            .filter_map(|part| Some((part.attachment_name()?.into(), part.contents().into())));
        Self {
            raw: raw.into(),
            recipients: message
                .header_raw("X-RcptTo")
                .iter()
                .flat_map(|list| list.split(','))
                .map(|to| to.trim().into())
                .collect(),
            subject: message.subject().unwrap_or_default().into(),
            text: message.body_text(0).unwrap_or_default().replace("\r\n", "\n"),
            attachments: Tree(named.collect()),
        }
    }
}

impl MailServer {
    /// It has an address, and does not listen yet.
    pub fn down() -> Self {
        let folder = TempDir::new().unwrap();
        let request = "req -x509 -newkey ed25519 -nodes -days 2 -subj /CN=mail -keyout key.pem -out certificate.pem \
                       -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
        let made =
            Command::new("openssl").args(request.split_whitespace()).current_dir(&folder).output().unwrap();
        assert!(made.status.success(), "{made:?}");
        Self {
            process: None,
            address: TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap(),
            folder,
        }
    }

    pub async fn start() -> Self {
        let mut server = Self::down();
        server.listen().await;
        server
    }

    pub async fn listen(&mut self) {
        let flags = "--nosetuid --size 1000000 --tlscert certificate.pem --tlskey key.pem --class aiosmtpd.handlers.Mailbox --listen";
        let mut server = Command::new("aiosmtpd");
        server.args(flags.split(' ')).args([&self.address.to_string(), "inbox"]).current_dir(&self.folder);
        self.process = Some(Process::start(&mut server));
        eventually("the SMTP server listens", async || TcpStream::connect(self.address).ok()).await;
    }

    /// Has a server send its mail here.
    pub fn receive_from(&self, server: &mut Command) {
        server.args(["--smtp-url", &format!("smtp://{}?tls=required", self.address)]);
        server.args(["--mail-from", "Proofs <proofs@example.org>"]);
        server.env("SSL_CERT_FILE", self.folder.path().join("certificate.pem"));
    }

    pub fn mail(&self) -> Vec<Mail> {
        let files = std::fs::read_dir(self.folder.path().join("inbox/new")).into_iter().flatten();
        files.map(|file| Mail::parse(&std::fs::read_to_string(file.unwrap().path()).unwrap())).collect()
    }

    /// Each address, as many times as it has had a mail.
    pub fn recipients(&self) -> Vec<String> {
        let mut all = Vec::from_iter(self.mail().into_iter().flat_map(|mail| mail.recipients));
        all.sort();
        all
    }
}

pub struct Gpg(TempDir);

impl Gpg {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn run(&self, arguments: &[&str]) -> String {
        let common =
            ["--homedir", text(self.0.path()), "--batch", "--pinentry-mode", "loopback", "--passphrase", ""];
        output_of("gpg", &[&common, arguments].concat())
    }

    /// Makes a key with a subkey for encryption, in 2020, and returns its fingerprint. Lifetimes are such as `1y` or `never`.
    pub fn generate(&self, name: &str, algorithms: [&str; 2], lifetimes: [&str; 2]) -> String {
        let then = "--faked-system-time=20200101T000000!";
        self.run(&[then, "--quick-generate-key", name, algorithms[0], "cert", lifetimes[0]]);
        let listing = self.run(&["--with-colons", "--list-keys", &format!("={name}")]);
        let fingerprint =
            listing.lines().find_map(|line| line.strip_prefix("fpr")).unwrap().trim_matches(':');
        self.run(&[then, "--quick-add-key", fingerprint, algorithms[1], "encrypt", lifetimes[1]]);
        fingerprint.into()
    }

    pub fn export(&self, fingerprint: &str) -> String {
        self.run(&["--armor", "--export", fingerprint])
    }

    pub fn revoke(&self, fingerprint: &str) {
        let prepared = self.0.path().join(format!("openpgp-revocs.d/{fingerprint}.rev"));
        self.on_file(
            "--import",
            std::fs::read_to_string(prepared).unwrap().replace(":-----BEGIN", "-----BEGIN").as_bytes(),
        );
    }

    pub fn decrypt(&self, mail: &Mail) -> Mail {
        Mail::parse(&self.on_file("--decrypt", &mail.attachments.0["encrypted.asc"]))
    }

    fn on_file(&self, command: &str, bytes: &[u8]) -> String {
        let mut file = NamedTempFile::new().unwrap();
        file.write_all(bytes).unwrap();
        self.run(&[command, text(file.path())])
    }
}

impl Drop for Gpg {
    fn drop(&mut self) {
        output_of("gpgconf", &["--homedir", text(self.0.path()), "--kill", "gpg-agent"]);
    }
}
