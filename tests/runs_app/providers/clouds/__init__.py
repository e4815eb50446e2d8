"""Azure OpenAI, Bedrock and Vertex AI on loopback.

Each checks what the cloud itself checks (route, credentials, its own fields), and hands the request on to the scripted
model, which checks what the model's maker does.
"""
