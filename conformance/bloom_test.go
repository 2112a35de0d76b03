package conformance

var bloomTypes = []subject{}
