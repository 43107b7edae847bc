Outline bbox
float64 score
string class_name
int32 class_id
