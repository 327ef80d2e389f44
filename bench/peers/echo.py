"""The echo tool as a Gradio app, on a free loopback port. Prints the port once it listens."""

import socket

import gradio as gr

with socket.socket() as probe:
    probe.bind(("127.0.0.1", 0))
    port = probe.getsockname()[1]

with gr.Blocks(analytics_enabled=False) as app:
    text = gr.Textbox(label="Text")
    run = gr.Button("Run")
    result = gr.Textbox(label="Result")
    run.click(lambda value: value, text, result, api_name="echo", queue=False, concurrency_limit=None)

app.launch(
    server_name="127.0.0.1",
    server_port=port,
    theme=gr.themes.Default(font=["system-ui"], font_mono=["monospace"]),
    share=False,
    ssr_mode=False,
    quiet=True,
    prevent_thread_lock=True,
)
print(port, flush=True)
app.block_thread()
