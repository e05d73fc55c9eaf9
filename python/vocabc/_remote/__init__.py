"""Files by URL. Signing, listing, retries and credentials are the work of fsspec and huggingface_hub.

file_system  the calls of vocab_remote.h, built on the modules below
session      what a job has looked up
ranges       ranged reads, made ahead of need
spool        files that are being written
lock         which run may write to an output
store        requests through fsspec; http, hub and model are its special cases
"""
