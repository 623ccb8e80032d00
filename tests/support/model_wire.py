"""A scripted answer as OpenAI's chat completions and Responses, and Anthropic's Messages, give it."""

import json
import uuid


def chat_completion(answer, model):
    choice = {"index": 0, "message": _chat_message(answer), "finish_reason": _finish_reason(answer)}
    return {**_chat_head("chat.completion", model), "choices": [choice], **_chat_usage(answer)}


def chat_events(answer, model):
    head = _chat_head("chat.completion.chunk", model)
    chunks = [
        {**head, "choices": [{"index": 0, "delta": _chat_message(answer), "finish_reason": None}]},
        {**head, "choices": [{"index": 0, "delta": {}, "finish_reason": _finish_reason(answer)}]},
        {**head, "choices": [], **_chat_usage(answer)},
    ]
    return "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n"


def response(answer, model):
    output = [
        {
            "type": "function_call",
            "id": _new_id("fc"),
            "call_id": _new_id("call"),
            "name": call.name,
            "arguments": json.dumps(call.arguments),
            "status": "completed",
            **({"namespace": call.namespace} if call.namespace else {}),
        }
        for call in answer.calls
    ]
    if answer.text:
        content = [{"type": "output_text", "text": answer.text, "annotations": []}]
        message = {"type": "message", "id": _new_id("msg"), "role": "assistant", "status": "completed"}
        output.insert(0, {**message, "content": content})
    body = {"id": _new_id("resp"), "object": "response", "created_at": 0, "model": model, "output": output}
    body["status"] = "incomplete" if answer.cut_off else "completed"
    if answer.cut_off:
        body["incomplete_details"] = {"reason": "max_output_tokens"}
    if answer.output_tokens is not None:
        body["usage"] = {
            "input_tokens": answer.input_tokens,
            "input_tokens_details": {"cached_tokens": 0},
            "output_tokens": answer.output_tokens,
            "output_tokens_details": {"reasoning_tokens": answer.reasoning_tokens},
            "total_tokens": answer.input_tokens + answer.output_tokens,
        }
    return body


def response_events(answer, model):
    whole = response(answer, model)
    events = [("created", {"response": {**whole, "status": "in_progress", "output": [], "usage": None}})]
    for index, item in enumerate(whole["output"]):
        place = {"output_index": index}
        if item["type"] == "message":
            events.append(("output_item.added", {**place, "item": {**item, "content": []}}))
            delta = {"item_id": item["id"], "content_index": 0, "delta": answer.text}
            events.append(("output_text.delta", {**place, **delta}))
        events.append(("output_item.done", {**place, "item": item}))
    events.append((whole["status"], {"response": whole}))
    return "".join(
        f"event: response.{name}\ndata: {json.dumps({'type': f'response.{name}', **data})}\n\n"
        for name, data in events
    )


def message(answer, model):
    content = [{"type": "text", "text": answer.text}] * bool(answer.text) + [
        {"type": "tool_use", "id": _new_id("toolu"), "name": call.name, "input": call.arguments}
        for call in answer.calls
    ]
    reason = "max_tokens" if answer.cut_off else "tool_use" if answer.calls else "end_turn"
    usage = {"input_tokens": answer.input_tokens, "output_tokens": answer.output_tokens or 0}
    head = {"id": _new_id("msg"), "type": "message", "role": "assistant", "model": model}
    return {**head, "content": content, "stop_reason": reason, "usage": usage}


def message_events(answer, model):
    whole = message(answer, model)
    empty = {"content": [], "stop_reason": None, "usage": {**whole["usage"], "output_tokens": 0}}
    events = [("message_start", {"message": whole | empty})]
    for index, block in enumerate(whole["content"]):
        if block["type"] == "text":
            start, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            written = json.dumps(block["input"])
            start, delta = {"input": {}}, {"type": "input_json_delta", "partial_json": written}
        events += [
            ("content_block_start", {"index": index, "content_block": block | start}),
            ("content_block_delta", {"index": index, "delta": delta}),
            ("content_block_stop", {"index": index}),
        ]
    events += [
        ("message_delta", {"delta": {"stop_reason": whole["stop_reason"]}, "usage": whole["usage"]}),
        ("message_stop", {}),
    ]
    return "".join(f"event: {name}\ndata: {json.dumps({'type': name, **data})}\n\n" for name, data in events)


def _new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:20]}"


def _chat_head(kind, model):
    return {"id": _new_id("chatcmpl"), "object": kind, "created": 0, "model": model}


def _chat_message(answer):
    message = {"role": "assistant", "content": answer.text or (None if answer.calls else "")}
    if answer.calls:
        message["tool_calls"] = [
            {
                "index": index,
                "id": _new_id("call"),
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(call.arguments)},
            }
            for index, call in enumerate(answer.calls)
        ]
    return message


def _finish_reason(answer):
    return "length" if answer.cut_off else "tool_calls" if answer.calls else "stop"


def _chat_usage(answer):
    if answer.output_tokens is None:
        return {}
    usage = {
        "prompt_tokens": answer.input_tokens,
        "completion_tokens": answer.output_tokens,
        "completion_tokens_details": {"reasoning_tokens": answer.reasoning_tokens},
        "total_tokens": answer.input_tokens + answer.output_tokens,
    }
    return {"usage": usage if answer.cost is None else {**usage, "cost": answer.cost}}
