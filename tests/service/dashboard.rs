//! Who may see and do what on the dashboard.

use reqwest::Method;

use crate::support::{Client, Cluster, Dev, Reply, Tree};
use crate::{POWER, assert_accepted, endless, power_of_two, verdicts};

struct Session {
    public: Client,
    cookie: String,
}

impl Session {
    async fn of(client: &Client) -> Self {
        let form = serde_urlencoded::to_string([
            ("token", client.token.as_deref().unwrap()),
            ("next", "//example.org"),
        ])
        .unwrap();
        let request = client
            .public()
            .request(Method::POST, "/sign-in")
            .header("content-type", "application/x-www-form-urlencoded");
        let reply = Reply::to(request.body(form)).await;
        let (cookie, attributes) = reply.headers["set-cookie"].to_str().unwrap().split_once(';').unwrap();
        assert!(
            ["HttpOnly", "Secure", "SameSite=Lax"].iter().all(|attribute| attributes.contains(attribute)),
            "{attributes}"
        );
        assert_eq!(reply.headers["location"], "/");
        Self { public: client.public(), cookie: cookie.into() }
    }

    fn nobody(client: &Client) -> Self {
        Self { public: client.public(), cookie: String::new() }
    }

    fn request(&self, method: Method, path: &str) -> reqwest::RequestBuilder {
        self.public.request(method, path).header("cookie", &self.cookie).header("accept", "text/html")
    }

    async fn get(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::GET, path)).await
    }

    async fn csrf(&self) -> String {
        self.get("/").await.text.split_once(r#"name="csrf" value=""#).unwrap().1[..64].into()
    }

    async fn act(&self, fields: &str) -> Reply {
        Reply::to(self.request(Method::POST, "/actions").body(format!("csrf={}&{fields}", self.csrf().await)))
            .await
    }
}

const PUBLIC_PAGES: [&str; 12] = [
    "/",
    "/proofs",
    "/statements?status=open&kind=&limit=2",
    "/statements/numbers/facts/power_of_two",
    "/statements/numbers/facts/zero_is_one",
    "/projects",
    "/projects/numbers",
    "/projects/numbers/facts",
    "/badges/numbers.svg",
    "/badges/numbers/facts/zero_is_one.svg",
    "/docs",
    "/sign-in",
];

#[tokio::test]
async fn public_pages_show_proofs_and_no_trace_of_anything_else() {
    let dev = Dev::start(&[]).await;
    let (nobody, stranger) = (Session::nobody(&dev), Session::of(&dev.contributor("stranger")).await);
    let look = async || {
        let mut texts = Vec::new();
        for (session, path) in PUBLIC_PAGES
            .iter()
            .flat_map(|path| [(&nobody, *path), (&stranger, *path)])
            .chain([(&stranger, "/submissions")])
        {
            let reply = session.get(path).await;
            assert!(
                reply.status == 200
                    && reply.headers["content-security-policy"]
                        .to_str()
                        .unwrap()
                        .starts_with("default-src 'none'"),
                "{path}"
            );
            texts.push(reply.text);
        }
        texts
    };
    let before = look().await;
    let refutation = "Require Controls.numbers.facts.Statements. Lemma zero_is_one_refuted : ~ Statements.zero_is_one. discriminate. Qed.";
    let form = Client::files(Tree::default().with("Refutation.v", refutation))
        .text("statement", "numbers/facts/zero_is_one");
    let finder = dev.contributor("finder");
    let private = finder.send(form).await.json();
    assert_accepted(&private);
    assert_eq!(verdicts(&finder.check(&power_of_two("Broken.")).await), ["rejected compile_error"]);
    assert!(look().await == before);

    let page = format!("/submissions/{}", private["id"].as_str().unwrap());
    let (own, admin) = (Session::of(&finder).await, Session::of(&dev).await);
    for (path, statuses) in
        [(&*page, [303, 404, 200, 200]), ("/operations", [303, 403, 403, 200]), ("/nothing", [404; 4])]
    {
        for (session, status) in [&nobody, &stranger, &own, &admin].into_iter().zip(statuses) {
            let reply = session.get(path).await;
            assert!(
                reply.status == status && (status == 303 || reply.text.starts_with("<!doctype")),
                "{path}: {reply:?}"
            );
        }
    }
    assert!(admin.get("/").await.text.contains(&page));

    assert_accepted(&finder.check(&power_of_two("")).await);
    assert!(look().await == before);
    let publish = format!("action=publish&id={}", dev.findings().await[0]["id"].as_str().unwrap());
    assert_eq!([own.act(&publish).await.status, admin.act(&publish).await.status], [403, 303]);
    for (path, part) in
        [("/", POWER), ("/proofs", POWER), ("/badges/numbers.svg", ">1 of 4<"), (PUBLIC_PAGES[3], "/receipt")]
    {
        let text = nobody.get(path).await.text;
        assert!(text.contains(part) && !text.contains("finder"), "{path}: {text}");
    }
}

#[tokio::test]
async fn a_cookie_alone_changes_nothing_and_ends_with_its_token() {
    let dev = Dev::start(&[]).await;
    let (admin, prover) = (Session::of(&dev).await, Session::of(&dev.contributor("prover")).await);
    let submission = dev.enqueue(&endless()).await;
    let cancel = format!("action=cancel&id={}", submission.rsplit('/').next().unwrap());
    let post = |body: String| admin.request(Method::POST, "/actions").body(body);
    let genuine = format!("csrf={}&{cancel}", admin.csrf().await);
    let forgeries = [
        (post(cancel.clone()), 403),
        (post(format!("csrf={}&{cancel}", prover.csrf().await)), 403),
        (post(genuine.clone()).header("sec-fetch-site", "same-site"), 403),
        (post(genuine).header("origin", "https://example.org"), 403),
        (admin.request(Method::POST, &format!("{submission}/cancel")), 401),
    ];
    for (request, status) in forgeries {
        assert_eq!(Reply::to(request).await.status, status);
    }
    assert_eq!(
        [prover.act(&cancel).await.status, prover.act("action=retire-cache").await.status],
        [404, 403]
    );
    assert_ne!(admin.get(&submission).await.json()["state"], "done");

    let created = admin.act("action=create-token&account=new+one&role=contributor").await.text;
    let token = &created[created.find("ph_").unwrap()..][..67];
    assert_eq!(Client::new(&dev.url, Some(token)).get("/api/v1/me").await.json()["account"], "new one");
    for action in [
        &cancel,
        "action=revoke-token&id=2",
        "action=sync",
        "action=sweep",
        "action=preview&id=proofhouse-checker:9.2",
    ] {
        let reply = admin.act(action).await;
        assert_eq!(admin.get(reply.headers["location"].to_str().unwrap()).await.status, 200, "{action}");
    }
    assert_eq!(prover.get("/submissions").await.headers["location"], "/sign-in?next=%2Fsubmissions");
    let log = admin.get("/operations/audit").await.text;
    assert!(
        ["cancelled submission", "revoked token 2", "token for new one"]
            .iter()
            .all(|deed| log.contains(deed)),
        "{log}"
    );

    admin.act("action=sign-out").await;
    assert_eq!(admin.get("/operations").await.status, 303);
}

#[tokio::test]
async fn a_session_counts_against_its_accounts_rate_limit() {
    let cluster = Cluster::start().await;
    let (_server, client) = cluster.second_server(&["--requests-per-minute=2"]).await;
    let session = Session::of(&client).await;
    for status in [200, 200, 429] {
        assert_eq!(session.get("/submissions").await.status, status);
    }
    assert_eq!(client.get("/api/v1/me").await.status, 429);
}
