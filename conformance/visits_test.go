package conformance

var visitsTypes = []subject{}
