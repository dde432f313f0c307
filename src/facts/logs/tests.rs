use super::line::Level;
use super::reading::LogLines;
use super::*;
use crate::model::{Evidence, FileId, Text};

type Cite = Box<dyn Fn(usize, &str) -> Evidence>;

fn with_lines<T>(body: &str, read: impl Fn(&LogLines<Cite>) -> T) -> T {
    let text = Text { file: FileId(0), path: String::new(), first_line: 1, body: String::new() };
    let cite: Cite = Box::new(move |index, line| text.cite(index as u32 + 1, line));
    read(&LogLines::new(body.lines().collect(), "2026-01-02T12:00:00Z".parse().ok(), cite))
}

fn read(body: &str) -> LogComplaints {
    with_lines(body, |lines| lines.read())
}

fn fatal(body: &str) -> Option<(Sign, String)> {
    let reading = read(body);
    let complaint = &reading.complaints[reading.fatal?];
    Some((complaint.sign, complaint.address.as_ref().map(Address::to_string).unwrap_or_default()))
}

#[test]
fn each_runtime_names_its_error_and_its_address() {
    use Sign::*;
    #[rustfmt::skip]
    let lines = [
        (Refused, "10.0.0.9:5432", "FATAL dial tcp 10.0.0.9:5432: connect: connection refused"),
        (Refused, "[::1]:6379", "Error: connect ECONNREFUSED ::1:6379"),
        (Refused, "db:5432", "org.postgresql.util.PSQLException: Connection to db:5432 refused. Check that the hostname"),
        (Refused, "db.shop:5432", r#"OperationalError: connection to server at "db.shop" (10.0.0.9), port 5432 failed: Connection refused"#),
        (Refused, "db", r#"(2003, "Can't connect to MySQL server on 'db' ([Errno 111] Connection refused)")"#),
        (Refused, "api:8080", "AnnotatedConnectException: Connection refused: api/10.0.0.9:8080"),
        (Refused, "api:80", "System.Net.Http.HttpRequestException: Connection refused (api:80)"),
        (Refused, "api:8000", "HTTPConnectionPool(host='api', port=8000): Max retries exceeded ([Errno 111] Connection refused)"),
        (Refused, "cache:6379", "redis.exceptions.ConnectionError: Error 111 connecting to cache:6379. Connection refused."),
        (Refused, "10.0.0.9:80", r#"connect() failed (111: Connection refused) while connecting to upstream, referrer: "https://a.example/", upstream: "http://10.0.0.9:80/""#),
        (Refused, "10.0.0.9:50051", "failed to connect to all addresses; last error: UNKNOWN: ipv4:10.0.0.9:50051: Connection refused"),
        (Refused, "api:80", r#"I/O error on GET request for "http://api/users": Connection refused"#),
        (TimedOut, "10.0.0.9:443", r#"{"level":"error","msg":"Get \"https://api\": dial tcp 10.0.0.9:443: i/o timeout"}"#),
        (Unreachable, "10.0.0.9:80", "Error: connect EHOSTUNREACH 10.0.0.9:80"),
        (Unreachable, "broker:9092", "WARN Connection to node -1 (broker/10.0.0.9:9092) could not be established. Broker may not be available."),
        (Unreachable, "cache:6379", "RedisConnectionException: UnableToConnect on cache:6379/Interactive"),
        (Unreachable, "10.0.0.9:80", "dial tcp 10.0.0.9:80: connect: operation not permitted"),
        (Unreachable, "orders", "WARN No servers available for service: ORDERS"),
        (NoSuchHost, "db", "dial tcp: lookup db on 10.96.0.10:53: no such host"),
        (NoSuchHost, "db", "Caused by: java.net.UnknownHostException: db"),
        (NoSuchHost, "db", "Error: getaddrinfo ENOTFOUND db"),
        (NoSuchHost, "api:50051", "\tdetails = \"DNS resolution failed for api:50051: Domain name not found\""),
        (NoSuchHost, "api", r#"nginx: [emerg] host not found in upstream "api" in /etc/nginx/nginx.conf:41"#),
        (DnsSilent, "db", "dial tcp: lookup db on 10.96.0.10:53: read udp 10.1.1.7:4->10.96.0.10:53: read: connection refused"),
        (DnsSilent, "db", r#"could not translate host name "db" to address: Temporary failure in name resolution"#),
        (Credentials, "", "SQLException: Access denied for user 'shop'@'10.1.1.7' (using password: YES)"),
        (Credentials, "", "ReplyError: WRONGPASS invalid username-password pair or user is disabled."),
        (TooManyConnections, "", "FATAL:  sorry, too many clients already"),
        (ReadOnlyStore, "", "The MySQL server is running with the --super-read-only option so it cannot execute this statement"),
        (DiskFull, "", "Error: ENOSPC: no space left on device, write"),
        (PortInUse, "", "Error: listen EADDRINUSE: address already in use 127.0.0.1:3000"),
        (FileDenied, "", "mkdir: cannot create directory '/data/db': Permission denied"),
        (Command, "", "sh: 1: serve: not found"),
        (Command, "", r#"unable to start container process: exec: "/app": permission denied: unknown"#),
        (FileDenied, "", "PermissionError: [Errno 13] Permission denied: 'state'"),
        (FileDenied, "", "java.io.FileNotFoundException: app.log (Permission denied)"),
        (Slow, "10.0.0.9:80", r#"upstream timed out (110: Connection timed out) while reading response header from upstream, upstream: "http://10.0.0.9:80/""#),
        (TimedOut, "10.0.0.9:80", r#"upstream timed out (110: Connection timed out) while connecting to upstream, upstream: "http://10.0.0.9:80/""#),
        (Slow, "", "SqlException: Execution Timeout Expired.  The timeout period elapsed"),
        (ReadOnlyStore, "", "MISCONF Valkey is configured to save RDB snapshots"),
        (SharedMemoryFull, "", r#"could not resize shared memory segment "/PostgreSQL.1" to 8 bytes: No space left on device"#),
        (MissingLibrary, "", "app: error while loading shared libraries: libz.so.1: cannot open shared object file"),
        (ClientCertificate, "", r#""Unable to authenticate the request" err="x509: certificate has expired""#),
        (WrongPlatform, "", "exec /app: exec format error"),
        (ConfigInvalid, "", r#"nginx: [emerg] unknown directive "sever" in /etc/nginx/nginx.conf:3"#),
        (Certificate, "", "tls: failed to verify certificate: x509: certificate signed by unknown authority"),
    ];
    for (sign, address, line) in lines {
        assert_eq!(fatal(line), Some((sign, address.into())), "{line}");
    }
}

#[test]
fn look_alikes_say_nothing() {
    for line in [
        "listen tcp :80: bind: permission denied",
        "ERROR:  permission denied for table users",
        "* permission denied",
        "git@git.example.com: Permission denied (publickey).",
        "cannot write metrics: 403 Permission denied on resource project demo.",
        "10-listen.sh: info: can not modify /etc/nginx/conf.d/default.conf (read-only file system?)",
        "chmod: changing permissions of '/var/run/postgresql': Operation not permitted",
        "unable to create session key: disk quota exceeded",
        "mkdir /sys/fs/cgroup/memory/kubepods/a: no space left on device",
        "Error accepting new connection: Too many connections from /10.0.0.9 - max is 60",
        "+ echo 'connection refused'",
        "\tat com.example.ConnectionRefused.java:12 Connection refused",
        "[Warning] CA certificate ca.pem is self signed.",
    ] {
        assert_eq!(fatal(line), None, "{line}");
    }
}

#[test]
fn a_chain_of_causes_is_one_error_with_its_driver() {
    let reading = read(
        "Caused by: CommunicationsException: Communications link failure\n\tat a.b(C.java:1)\n\
         Caused by: java.net.ConnectException: Connection refused\n\t... 9 more",
    );
    let [only] = &reading.complaints[..] else { panic!("{reading:?}") };
    assert_eq!((only.sign, only.product, only.line.evidence.line), (Sign::Refused, Some(Product::MySql), 3));
}

#[test]
fn a_warning_is_fatal_only_if_nothing_graver_and_unrelated_follows() {
    let retry = "WARN dial tcp 10.0.0.9:5432: connect: connection refused\n";
    assert!(fatal(&format!("{retry}FATAL giving up after 5 attempts")).is_some());
    assert_eq!(fatal(&format!("{retry}panic: assignment to entry in nil map")), None);
    assert_eq!(fatal(&format!("{retry}INFO connected to db\nbye")), None);
}

#[test]
fn an_error_has_stopped_once_the_log_goes_on_without_it() {
    let error = "2026-01-02T11:00:00Z ERROR dial tcp 10.0.0.9:5432: connect: connection refused\n";
    let has_stopped = |rest: &str| read(&format!("{error}{rest}")).complaints[0].has_stopped;
    assert!(!has_stopped("2026-01-02T11:00:20Z GET / 200"));
    assert!(has_stopped("2026-01-02T11:10:00Z GET / 200"));
    assert!(has_stopped(&"GET / 200\n".repeat(50)));
    assert!(has_stopped("listening on :8080"));
}

#[test]
fn each_form_gives_its_message_level_and_time() {
    for raw in [
        r#"{"level":"error","ts":1767351600.5,"caller":"a.go:1","msg":"save","error":"it broke"}"#,
        r#"{"level":50,"time":1767351600000,"msg":"save","err":{"message":"it broke"}}"#,
        r#"time=2026-01-02T11:00:00Z level=error msg=save err="it broke""#,
        "E0102 11:00:00.000001       1 a.go:1] save: it broke",
        "2026-01-02T19:00:00.1+08:00 ERROR save: it broke",
        "2026/01/02 11:00:00 [error] save: it broke",
    ] {
        let line = with_lines(raw, |lines| decisive::most_telling(lines.latest())).expect(raw);
        assert!(line.message.ends_with("save: it broke"), "{line:?}");
        assert_eq!(
            (line.level, line.time.map(|time| time.as_second())),
            (Some(Level::Error), Some(1_767_351_600)),
            "{raw}"
        );
    }
}

#[test]
fn the_gravest_line_wins_over_harmless_ones_after_it() {
    let log = "PANIC:  checkpoint record is invalid\nLOG:  process failed\nLOG:  aborting\nLOG:  shut down";
    assert_eq!(with_lines(log, |lines| decisive::most_telling(lines.latest())).unwrap().evidence.line, 1);
}

#[test]
fn a_server_says_where_it_listens() {
    for (address, line) in [
        (":3000", "listening on :3000"),
        (":9555", "server started, listening on 9555"),
        ("[::]:7070", "Now listening on: http://[::]:7070"),
        ("127.0.0.1:5000", " * Running on http://127.0.0.1:5000"),
        (":8080", "Tomcat started on port(s): 8080 (http)"),
        ("0.0.0.0:5432", r#"LOG:  listening on IPv4 address "0.0.0.0", port 5432"#),
        ("[::]:9100", r#"level=info msg="Listening on" address=[::]:9100"#),
        (":6379", "* Running mode=standalone, port=6379."),
        ("", "job started at 12:30:00"),
        ("", "started on 2026-01-02"),
        ("", "running on 16 cores"),
    ] {
        assert_eq!(address::listening(line).map(|it| it.to_string()).unwrap_or_default(), address, "{line}");
    }
}
