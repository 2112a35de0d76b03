package conformance

var ratelimitTypes = []subject{}
