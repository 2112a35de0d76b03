package conformance

var trieTypes = []subject{}
