//! This module speaks HTTP. It is the only one that knows the server's crate, so that the crate can be replaced.

use std::convert::Infallible;
use std::io::Read;
use std::net::TcpListener;
use std::sync::Arc;
use std::thread;

use touche::header::{CONTENT_TYPE, HeaderValue, WARNING};
use touche::{HttpBody, StatusCode};

use super::reply::{Body, Reply};
use super::request::Request;

/// Answers on other threads until the process ends. `answer` may read the body, or leave it.
pub fn serve(listener: TcpListener, answer: impl Fn(Request, &mut dyn Read) -> Reply + Send + Sync + 'static) {
    let answer = Arc::new(answer);
    thread::spawn(move || {
        for connection in listener.incoming().flatten() {
            let answer = answer.clone();
            let respond = move |request: touche::Request<touche::Body>| {
                let (head, body) = request.into_parts();
                let headers =
                    head.headers.iter().filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?)));
                let request = Request::new(head.method.as_str(), head.uri.path(), head.uri.query(), headers);
                Ok::<_, Infallible>(response(answer(request, &mut body.into_reader())))
            };
            // A watch holds its connection for as long as its client likes, so each has a thread.
            let _ = thread::Builder::new().spawn(move || {
                touche::Server::builder().nodelay(true).from_connections([connection]).serve_single_thread(respond)
            });
        }
    });
}

fn response(reply: Reply) -> touche::Response<touche::Body> {
    let mut response = touche::Response::new(match reply.body {
        Body::Whole(bytes) => bytes.into(),
        Body::Chunks(chunks) => touche::Body::from_iter(chunks),
    });
    *response.status_mut() = StatusCode::from_u16(reply.status as u16).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    let warnings = reply.warnings.into_iter().filter_map(|text| Some((WARNING, HeaderValue::try_from(text).ok()?)));
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(reply.content_type));
    response.headers_mut().extend(warnings);
    response
}
