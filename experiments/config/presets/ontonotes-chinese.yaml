# The agent on the Chinese part of your own OntoNotes, with an encoder that reads Chinese.
base: ontonotes-english
policy.pairs.encoder:
  name: google-bert/bert-base-chinese
  revision: 8f23c25b06e129b6c986331a13d8d025a92cf0ea
