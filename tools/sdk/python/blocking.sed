# Makes the blocking client from the asynchronous one, so that the two cannot differ.
s/^"""The client for asyncio.*/"""The blocking client. It is generated from the folder aio."""/
s/\basync \(def\|for\|with\)\b/\1/g
s/\bawait //g
s/AsyncGenerator\[\(.*\), None\]/Generator[\1, None, None]/
s/\bAsyncGenerator\b/Generator/
s/\baclosing\b/closing/g
s/__a\(enter\|exit\)__/__\1__/
s/\b_async_io\b/_blocking_io/
