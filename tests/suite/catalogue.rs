use reservo_protocol::Audience;
use serde_json::{Value, json};

use crate::support::{Plan, assert_has, text};

fn tools(privileged: bool) -> Vec<Value> {
    reservo_tools::server().tool_definitions(Audience { privileged, ..Audience::default() })
}

/// `cargo insta review`, or `INSTA_UPDATE=always cargo test`, accepts a change.
#[test]
fn each_definition_is_as_it_was_reviewed() {
    for tool in tools(true) {
        insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, {
            insta::assert_snapshot!(text(&tool["name"]), format!("{tool:#}"));
        });
    }
}

#[test]
fn every_schema_is_in_the_subset_that_all_hosts_accept() {
    fn check(schema: &Value) {
        let allowed = ["type", "description", "properties", "required", "additionalProperties", "items", "enum"];
        assert!(schema.as_object().unwrap().keys().all(|key| allowed.contains(&key.as_str())), "{schema}");
        match text(&schema["type"]) {
            "object" => schema["properties"].as_object().unwrap().values().for_each(check),
            "array" => check(&schema["items"]),
            _ => {}
        }
    }
    for tool in tools(true) {
        assert!(text(&tool["name"]).len() <= 30 && text(&tool["description"]).len() < 2000);
        assert_eq!(tool["annotations"].as_object().unwrap().len(), 4);
        for schema in [&tool["inputSchema"], &tool["outputSchema"]] {
            assert_eq!(schema["type"], "object");
            check(schema);
        }
    }
}

#[test]
fn a_members_catalogue_stays_under_10_kb() {
    let seen: Vec<_> = (tools(false).iter())
        .map(|tool| json!({ "name": tool["name"], "description": tool["description"], "inputSchema": tool["inputSchema"] }))
        .collect();
    let bytes = json!(seen).to_string().len();
    assert!(bytes < 10_000, "{bytes} bytes");
}

#[test]
fn the_prompt_leads_to_a_booking_and_rooms_complete() {
    let site = Plan::default().site();
    let prompt = site
        .omar()
        .request("prompts/get", json!({ "name": "plan_booking", "arguments": { "room": "nook", "date": "" } }));
    let message = prompt.unwrap()["messages"][0]["content"]["text"].take();
    assert_has(text(&message), r#"now Mon 3 May 2027 09:00. This is what I know: {"room":"nook"}."#);
    assert_has(text(&message), "book_room");
    for reference in [
        json!({ "type": "ref/prompt", "name": "plan_booking" }),
        json!({ "type": "ref/resource", "uri": "reservo://rooms/{room}" }),
    ] {
        let typed = json!({ "ref": reference, "argument": { "name": "room", "value": "N" } });
        assert_eq!(site.omar().request("completion/complete", typed).unwrap()["completion"]["values"], json!(["nook"]));
    }
    assert_has(site.omar().resource("reservo://rooms/loft").unwrap(), r#""capacity":8"#);
    for uri in
        ["reservo://rooms/LOFT", "reservo://rooms/loft/", "reservo://policies/opening-hours?", "RESERVO://rooms/loft"]
    {
        assert_has(site.omar().resource(uri).unwrap_err(), "-32002");
    }
}
