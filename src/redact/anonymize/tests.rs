//! These tests show what pseudonyms hide, and which relations between names they keep.

use std::net::IpAddr;

use ipnet::IpNet;
use serde_json::{Value, json};

use super::*;
use crate::model::similar::is_near_miss;

fn extended(map: Map, document: &Value) -> Anonymizer {
    let mut survey = Survey::default();
    survey.document(document);
    Anonymizer::new(map, &survey)
}

fn with_key(key: u8, document: &Value) -> Anonymizer {
    extended(Map::new([key; 32]), document)
}

fn labelled(values: &[&str]) -> Value {
    values.iter().map(|value| json!({"labels": {"app": value}})).collect()
}

#[test]
fn a_name_is_replaced_wherever_it_stands_and_keeps_its_length() {
    let names = with_key(1, &json!({"name": "checkout", "namespace": "shop"}));
    let (checkout, shop) = (names.text("checkout"), names.text("shop"));
    assert!(checkout != "checkout" && checkout.len() == 8 && shop != "shop");
    assert_eq!(
        names.text(r"pod shop/checkout-97f9c578b-8mnsd in kube-system failed\ncheckout CHECKOUT_PORT"),
        format!(
            r"pod {shop}/{checkout}-97f9c578b-8mnsd in kube-system failed\n{checkout} {}_PORT",
            checkout.to_uppercase()
        )
    );
    assert_ne!(with_key(2, &json!({"name": "checkout"})).text("checkout"), checkout);
}

#[test]
fn near_misses_stay_near_and_nothing_else_becomes_so() {
    let values = [
        "checkout",
        "check-out",
        "Checkout",
        "chekout",
        "payments-api",
        "paymnet-api",
        "order",
        "orders",
        "pay",
        "pya",
        "backend",
        "bakend",
        "cart",
        "shop",
        "mail",
        "zebra-0",
        "zebra-1",
    ];
    for key in 0..20 {
        let names = with_key(key, &labelled(&values));
        for (a, b) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))).filter(|(a, b)| a < b) {
            let (x, y) = (names.text(a), names.text(b));
            let is_unrelated = !is_near_miss(a, b) && a[..1].to_lowercase() != b[..1].to_lowercase();
            assert!(x != y && (!is_near_miss(a, b) || is_near_miss(&x, &y)), "{a} {b} became {x} {y}");
            assert!(!(is_unrelated && is_near_miss(&x, &y)), "{a} {b} became {x} {y}");
        }
        assert_eq!(values.iter().filter(|value| names.text(value) == **value).collect::<Vec<_>>(), [&"backend"]);
    }
}

#[test]
fn no_letter_stands_for_another() {
    let names = with_key(1, &json!(["aaaaaaaaaaaa", "alpaca", "albino"]));
    assert!(names.text("aaaaaaaaaaaa").chars().collect::<BTreeSet<_>>().len() > 4);
    assert_ne!(names.text("alpaca")[..2], names.text("albino")[..2]);
}

#[test]
fn a_later_typo_joins_the_pseudonym_in_the_map() {
    let first = with_key(1, &labelled(&["payments"]));
    let payments = first.text("payments");
    let saved = serde_json::to_string(&first.map()).unwrap();
    let second = extended(Map::parse(&saved).unwrap(), &labelled(&["paiments", "payments"]));
    assert_eq!(second.text("payments"), payments);
    assert!(is_near_miss(&payments, &second.text("paiments")));
}

#[test]
fn accounts_and_people_go_and_equal_numbers_elsewhere_stay() {
    let message = "maria.lopez@acme.com cannot use projects/test-4821 or projects/636244498594 on port 4821";
    let replaced = with_key(1, &json!({"message": message})).text(message);
    assert!(
        ["maria", "lopez", "acme", "test-4821", "636244498594"].iter().all(|name| !replaced.contains(name)),
        "{replaced}"
    );
    assert!(replaced.contains(".com cannot use projects/test-") && replaced.ends_with(" on port 4821"), "{replaced}");
}

#[test]
fn addresses_keep_their_networks_and_ranges_their_size() {
    for key in 0..10 {
        let names = with_key(key, &json!(["10.3.7.250-10.3.8.4"]));
        let address = |text: &str| names.text(text).parse::<IpAddr>().unwrap();
        for (network, inside, outside) in [
            ("10.64.0.0/14", "10.66.1.9", "10.68.0.1"),
            ("203.0.113.16/28", "203.0.113.31", "203.0.113.32"),
            ("2001:db8:5::/48", "2001:db8:5:9::1", "2001:db8:6::1"),
        ] {
            let moved: IpNet = names.text(network).parse().unwrap();
            assert!(moved == moved.trunc() && moved.contains(&address(inside)) && !moved.contains(&address(outside)));
        }
        assert_ne!(names.text("203.0.113.31"), "203.0.113.31");
        let [IpAddr::V4(first), IpAddr::V4(last)] = ["10.3.7.250", "10.3.8.4"].map(address) else { unreachable!() };
        assert_eq!((first.octets()[0], last.to_bits() - first.to_bits()), (10, 10));
        let host = format!("ip-{}.ec2.internal", names.text("10.9.1.2").replace('.', "-"));
        assert_eq!(names.text("ip-10-9-1-2.ec2.internal"), host);
        let special = "0.0.0.0/0 127.0.0.1 35.191.0.0/16 130.211.0.0/22 10.0.0.0/8 [::1]:80 v1.2.3.4 12:25:00";
        assert_eq!(names.text(special), special);
    }
}

#[test]
fn what_users_wrote_goes_wherever_they_wrote_it() {
    let annotations = json!({
        "owner": "Ottoline Brandvold",
        "external-dns.alpha.kubernetes.io/hostname": "a.fjellbank.no, b.tulpenhuis.nl",
        "service.beta.kubernetes.io/aws-load-balancer-additional-resource-tags": "Owner=kvasir, Project=nidhogg",
        "container.apparmor.security.beta.kubernetes.io/huginn": "runtime/default",
    });
    let container = json!({
        "command": ["sh", "-c", "psql -d muninn"], "args": ["--realm=Asgardia", "Vanaheim", "-Dcustomer.jotun.on=true"],
        "env": [{"name": "SLEIPNIR_API_URL"}], "hostnames": ["FENRIRDB01"],
    });
    let message = "lookup registry.skidbladnir.museum: no such host; reverse 67.45.23.81.in-addr.arpa";
    let document = json!({"annotations": annotations, "containers": [container], "message": message});
    let names = with_key(1, &document);
    let replaced = names.text(&document.to_string()).to_lowercase();
    let private = "ottoline brandvold fjellbank tulpenhuis kvasir nidhogg huginn muninn asgardia vanaheim jotun sleipnir \
                   fenrir skidbladnir 45.23.81";
    assert_eq!(private.split(' ').filter(|name| replaced.contains(name)).collect::<Vec<_>>(), [""; 0]);
    let reversed = names.text("81.23.45.67").rsplit('.').collect::<Vec<_>>().join(".");
    assert!(replaced.contains(&format!("no such host; reverse {reversed}.in-addr.arpa")), "{replaced}");
}

#[test]
fn what_rules_read_stays_although_no_list_names_it() {
    let key = "svccontroller.k3s.cattle.io/svcnamespace";
    let names = with_key(1, &json!({"labels": {key: "orders", "app": "typo"}}));
    assert_eq!(names.text(key), key);
    assert_ne!(names.text("orders"), "orders");
}

#[test]
fn a_name_that_is_also_a_word_stays_only_in_a_rules_own_phrase() {
    let names = with_key(1, &json!({"name": "search"}));
    let pseudonym = names.text("search");
    assert_ne!(pseudonym, "search");
    assert_eq!(names.text("Search Line limits were exceeded"), "Search Line limits were exceeded");
    assert_eq!(names.text("it is search-0"), format!("it is {pseudonym}-0"));
}

#[test]
fn a_misspelt_class_stays_near_the_real_one() {
    let names = with_key(1, &json!([{"ingressClassName": "nginx"}, {"ingressClassName": "ngnix"}]));
    assert!(is_near_miss("nginx", &names.text("ngnix")));
}
